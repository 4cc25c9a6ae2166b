import type { QuotaInfo } from '@intertie/api';
import { entryOf, formatSize } from '@intertie/common';
import { excessBytes, type ResultTotals, type SpoolUse, type Users } from '@intertie/core';
import type { BlobStores, TreeCache } from '@intertie/files';
import type { Config } from '../config/schema.ts';
import type { Caller } from '../users/caller.ts';
import { RequestError } from '../util/request-error.ts';

/** Compares the bytes that each user keeps in the spool, as inputs and results, with that user's quota. */
export class Quotas {
  /** The size of each user's uploads in progress. Counting it stops parallel uploads from exceeding the quota. */
  readonly #reservedBytes = new Map<string, number>();

  constructor(
    private readonly blobStores: BlobStores,
    private readonly trees: TreeCache,
    private readonly results: ResultTotals,
    private readonly users: Users,
    private readonly currentLimits: () => Config['quota'],
  ) {}

  /** An administrator sees every user, including removed users who still have files here. */
  async report({ user, isAdmin }: Caller): Promise<QuotaInfo[]> {
    const others = isAdmin
      ? [...this.users.names(), ...this.results.users(), ...(await this.blobStores.users())]
      : [];
    const rows: QuotaInfo[] = [];
    for (const name of [...new Set([user, ...others])].sort()) {
      const quotaBytes = this.#quotaOf(name);
      const use = await this.#useOf(name);
      rows.push({ user: name, ...use, quotaBytes: Number.isFinite(quotaBytes) ? quotaBytes : null });
    }
    return rows;
  }

  /** Throws unless the user is within their quota after adding `moreBytes`, which may be zero. */
  async check(user: string, moreBytes: number): Promise<void> {
    this.#refuseExcess(user, await this.#useOf(user), moreBytes);
  }

  /** Throws if `bytes` would not fit even if the user kept nothing else. */
  checkSize(user: string, what: string, bytes: number): void {
    const quotaBytes = this.#quotaOf(user);
    if (bytes <= quotaBytes) return;
    throw new RequestError(
      'over-quota',
      `${what} has ${formatSize(bytes)}, and the quota of ${user} at this site is ${formatSize(quotaBytes)}. Send less, or ask the administrator to raise quota.users.${user}.`,
    );
  }

  /** Counts `bytes` against the quota while `receive` writes them, or throws if they do not fit. */
  async withReservation(user: string, bytes: number, receive: () => Promise<unknown>): Promise<void> {
    const use = await this.#useOf(user);
    const reserved = (): number => this.#reservedBytes.get(user) ?? 0;
    this.#refuseExcess(user, use, bytes + reserved());
    this.#reservedBytes.set(user, reserved() + bytes);
    await receive().finally(() => this.#reservedBytes.set(user, reserved() - bytes));
  }

  #refuseExcess(user: string, use: SpoolUse, moreBytes: number): void {
    const quotaBytes = this.#quotaOf(user);
    const excess = excessBytes(use, moreBytes, quotaBytes);
    if (excess === 0) return;
    const held = `${formatSize(use.inputBytes)} of inputs and ${formatSize(use.resultBytes)} of results`;
    const more = moreBytes > 0 ? `, and this needs ${formatSize(moreBytes)} more` : '';
    const advice =
      moreBytes > quotaBytes
        ? 'Send less'
        : `Free ${formatSize(excess)} with \`intertie remove ID...\` or \`intertie remove --uploads\``;
    throw new RequestError(
      'over-quota',
      `The quota of ${user} at this site is ${formatSize(quotaBytes)}. It holds ${held}${more}. ${advice}, or ask the administrator to raise quota.users.${user}.`,
    );
  }

  async #useOf(user: string): Promise<SpoolUse & { treeBytes: number }> {
    const blobStore = this.blobStores.inputs({ kind: 'user', name: user });
    const treeBytes = this.trees.bytesOf(blobStore);
    const inputBytes = (await blobStore.size.bytes()) + treeBytes;
    return { inputBytes, treeBytes, resultBytes: this.results.bytesOf(user) };
  }

  #quotaOf(user: string): number {
    const limits = this.currentLimits();
    return entryOf(limits.users, user) ?? limits.default;
  }
}
