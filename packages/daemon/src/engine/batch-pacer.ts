import { TokenBucket } from '@intertie/core';

/** Batches are rate-limited, because most of a batch's cost is its disk sync and its messages, whatever its size. */
const PACE = { perSecond: 50, burst: 30 };

/** Decides when the driver takes its next batch: at once on a quiet gateway, and after a short delay on a busy one. */
export class BatchPacer {
  #batches = new TokenBucket();
  #delayed: { flush: () => void; timer: NodeJS.Timeout } | undefined;

  defer(flush: () => void): void {
    const isEarly = !this.#batches.has(1, PACE, performance.now());
    this.#batches.spend(1);
    if (isEarly) this.#delayed = { flush, timer: setTimeout(() => this.#release(), 1000 / PACE.perSecond) };
    else setImmediate(flush);
  }

  /** Stops holding the next batch back, because a request is waiting for it. */
  flushNow(): void {
    this.#batches = new TokenBucket();
    this.#release();
  }

  #release(): void {
    if (!this.#delayed) return;
    clearTimeout(this.#delayed.timer);
    setImmediate(this.#delayed.flush);
    this.#delayed = undefined;
  }
}
