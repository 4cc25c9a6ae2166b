import type { Context, Stored } from '../context/context.ts';
import type { JobId } from '../context/numbering.ts';
import { getOrCreate } from '../util/collections.ts';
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
  /** Each user's records are kept oldest first. */
  readonly #byUser = new Map<string, Map<string, IdempotencyRecord>>();

  constructor(
    private readonly context: Context<IdempotencyTables>,
    stored: Stored<IdempotencyTables>,
  ) {
    for (const record of [...stored.receipt.values()].sort((a, b) => a.job - b.job)) this.#remember(record);
  }

  find({ user, key }: KeyedRequest): IdempotencyRecord | undefined {
    return this.#byUser.get(user)?.get(key);
  }

  /** Call this in the batch that stores the job, so that a crash keeps both or neither. */
  add(request: KeyedRequest, job: JobId): void {
    const record = { ...request, job, at: this.context.now.wallMs, atUptimeMs: this.context.uptimeMs };
    this.context.put('receipt', idOf(record), record);
    this.#remember(record);
  }

  #remember(record: IdempotencyRecord): void {
    const own = getOrCreate(this.#byUser, record.user, () => new Map()).set(record.key, record);
    const leftMs = (record.atUptimeMs ?? 0) + KEY_LIMITS.lifetimeMs - this.context.uptimeMs;
    this.context.after(`idempotency/${idOf(record)}`, leftMs, () => this.#forget(record));
    const [oldest] = own.values();
    if (oldest && own.size > KEY_LIMITS.perUser) this.#forget(oldest);
  }

  #forget(record: IdempotencyRecord): void {
    const own = this.#byUser.get(record.user);
    own?.delete(record.key);
    if (own?.size === 0) this.#byUser.delete(record.user);
    this.context.timers.clear(`idempotency/${idOf(record)}`);
    this.context.delete('receipt', idOf(record));
  }
}
