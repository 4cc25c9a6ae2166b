import type { BatchEffect, CancelRequest } from './events.ts';
import type { Listings } from './listings.ts';

/** While our jobs are ending or guests arriving, the next listing comes this many times sooner. */
const HURRY_FACTOR = 5;
const IDS_PER_CANCEL = 1_000;

/** Paces the listings and cancellations, so that the load on the batch system does not grow with the number of jobs. */
export class Poller {
  isAnswering = false;
  /** Undefined while a listing is under way. */
  #listedAtMs: number | undefined;
  #isHurried = false;
  readonly #toCancel = new Map<string, CancelRequest>();
  #isCancelling = false;

  constructor(
    /** The latest that were answered. */
    public listings: Listings,
    private readonly pollMs: number,
    private readonly emit: (effect: BatchEffect) => void,
  ) {}

  get wakeAtMs(): number | undefined {
    return this.#toCancel.size > 0 && !this.#isCancelling ? 0 : this.#listAtMs;
  }

  hurry(): void {
    this.#isHurried = true;
  }

  /** Jobs that are cancelled before the next wake share one command. */
  cancel(id: string, request: CancelRequest): void {
    this.#toCancel.set(id, request);
  }

  onWake(nowMs: number): void {
    if (nowMs >= (this.#listAtMs ?? Number.POSITIVE_INFINITY)) {
      this.#listedAtMs = undefined;
      this.#isHurried = false;
      this.emit({ kind: 'list' });
    }
    const [request] = this.#toCancel.values();
    if (request === undefined || this.#isCancelling) return;
    const ids = [...this.#toCancel.keys()]
      .filter((id) => this.#toCancel.get(id) === request)
      .slice(0, IDS_PER_CANCEL);
    for (const id of ids) this.#toCancel.delete(id);
    // A job that is not cancelled now is still listed later, and is cancelled then.
    this.#isCancelling = this.isAnswering;
    if (this.isAnswering) this.emit({ kind: 'cancel', ids, request });
  }

  onListed(listings: Listings | undefined, nowMs: number): void {
    this.listings = listings ?? this.listings;
    this.isAnswering = listings !== undefined;
    this.#listedAtMs = nowMs;
  }

  onCancelled(): void {
    this.#isCancelling = false;
    this.hurry();
  }

  get #listAtMs(): number | undefined {
    const intervalMs = this.pollMs / (this.#isHurried ? HURRY_FACTOR : 1);
    return this.#listedAtMs === undefined ? undefined : this.#listedAtMs + intervalMs;
  }
}
