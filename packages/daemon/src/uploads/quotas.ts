import { ApiError, type QuotaInfo } from '@intertie/api';
import { entryOf, formatSize } from '@intertie/common';
import { excessBytes, type SpoolUse } from '@intertie/core';
import type { StorageParts } from '../retention/storage.ts';

const OVER_QUOTA_STATUS = 413;

/** Each user's use of the spool, against what they may have. */
export class Quotas {
  /** By user: uploads under way, which count so that several cannot pass the quota together. */
  readonly #arrivingBytes = new Map<string, number>();

  constructor(private readonly parts: StorageParts) {}

  /** All who keep anything here, or may. */
  async users(): Promise<string[]> {
    const { users, results } = this.parts.engine.gateway;
    return [...users.names(), ...results.users(), ...(await this.parts.blobStores.users())];
  }

  async describe(user: string): Promise<QuotaInfo> {
    const quotaBytes = this.#quotaOf(user);
    return {
      user,
      ...(await this.#useOf(user)),
      quotaBytes: Number.isFinite(quotaBytes) ? quotaBytes : null,
    };
  }

  /** Throws unless the user has room for `moreBytes`. With none, unless they are within their quota. */
  async check(user: string, moreBytes: number): Promise<void> {
    this.#judge(user, await this.#useOf(user), moreBytes);
  }

  /** Keeps room for a file while `receive` brings it, or throws. */
  async reserving(user: string, bytes: number, receive: () => Promise<void>): Promise<void> {
    const use = await this.#useOf(user);
    this.#judge(user, use, bytes + this.#arrivingFor(user));
    this.#arrivingBytes.set(user, this.#arrivingFor(user) + bytes);
    await receive().finally(() => this.#arrivingBytes.set(user, this.#arrivingFor(user) - bytes));
  }

  #judge(user: string, use: SpoolUse, moreBytes: number): void {
    const quotaBytes = this.#quotaOf(user);
    const excess = excessBytes(use, moreBytes, quotaBytes);
    if (excess === 0) return;
    const held = `${formatSize(use.inputBytes)} of inputs and ${formatSize(use.resultBytes)} of results`;
    const more = moreBytes > 0 ? `, and this needs ${formatSize(moreBytes)} more` : '';
    const cure =
      moreBytes > quotaBytes
        ? 'Send less'
        : `Free ${formatSize(excess)} with \`intertie remove ID...\` or \`intertie remove --uploads\``;
    throw new ApiError(
      OVER_QUOTA_STATUS,
      `The quota of ${user} at this site is ${formatSize(quotaBytes)}. It holds ${held}${more}. ${cure}, or ask the administrator to raise quota.users.${user}.`,
    );
  }

  async #useOf(user: string): Promise<SpoolUse> {
    const { blobStores, engine } = this.parts;
    const inputBytes = await blobStores.inputs({ kind: 'user', name: user }).size.bytes();
    return { inputBytes, resultBytes: engine.gateway.results.bytesOf(user) };
  }

  #arrivingFor(user: string): number {
    return this.#arrivingBytes.get(user) ?? 0;
  }

  #quotaOf(user: string): number {
    const { quota } = this.parts.config;
    return entryOf(quota.users, user) ?? quota.default;
  }
}
