import type { Context, Stored } from '../context/context.ts';
import type { JobId } from '../context/numbering.ts';
import { DAY_MS } from '../util/time.ts';

export const KEY_LIMITS = { lifetimeMs: DAY_MS, perUser: 10_000 };

/** A submission that its user may repeat. */
export interface KeyedRequest {
  user: string;
  key: string;
  /** A hash of what was asked. */
  fingerprint: string;
}

export interface IdempotencyRecord extends KeyedRequest {
  job: JobId;
  at: number;
  atUptimeMs?: number;
}

function idOf({ user, key }: KeyedRequest): string {
  return `${user}/${key}`;
}

export type IdempotencyTables = { receipt: IdempotencyRecord };

/** Remembers which job each idempotency key created. The limit is per user, so no user can evict another's keys. */
export class IdempotencyKeys {
  /** Oldest first. */
  readonly #byUser = new Map<string, Map<string, IdempotencyRecord>>();

  constructor(
    private readonly context: Context<IdempotencyTables>,
    stored: Stored<IdempotencyTables>,
  ) {
    for (const receipt of [...stored.receipt.values()].sort((a, b) => a.job - b.job)) this.#hold(receipt);
  }

  find({ user, key }: KeyedRequest): IdempotencyRecord | undefined {
    return this.#byUser.get(user)?.get(key);
  }

  /** Call this in the batch that stores the job, so that a crash keeps both or neither. */
  add(request: KeyedRequest, job: JobId): void {
    const receipt = { ...request, job, at: this.context.now.wallMs, atUptimeMs: this.context.uptimeMs };
    this.context.put('receipt', idOf(receipt), receipt);
    this.#hold(receipt);
  }

  #hold(receipt: IdempotencyRecord): void {
    const own = this.#byUser.get(receipt.user) ?? new Map<string, IdempotencyRecord>();
    this.#byUser.set(receipt.user, own.set(receipt.key, receipt));
    const leftMs = (receipt.atUptimeMs ?? 0) + KEY_LIMITS.lifetimeMs - this.context.uptimeMs;
    this.context.after(`receipt ${idOf(receipt)}`, leftMs, () => this.#forget(receipt));
    const [oldest] = own.values();
    if (oldest && own.size > KEY_LIMITS.perUser) this.#forget(oldest);
  }

  #forget(receipt: IdempotencyRecord): void {
    const own = this.#byUser.get(receipt.user);
    own?.delete(receipt.key);
    if (own?.size === 0) this.#byUser.delete(receipt.user);
    this.context.timers.clear(`receipt ${idOf(receipt)}`);
    this.context.delete('receipt', idOf(receipt));
  }
}
