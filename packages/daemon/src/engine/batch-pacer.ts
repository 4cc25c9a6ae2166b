import { TokenBucket } from '@intertie/core';

/** Batches are rate-limited, because most of a batch's cost is its disk sync and its messages, whatever its size. */
const PACE = { perSecond: 50, burst: 30 };

/** Decides when the driver takes its next batch: at once on a quiet gateway, and after a short delay on a busy one. */
export class BatchPacer {
  #batches = new TokenBucket();
  #delayed: { flush: () => void; timer: NodeJS.Timeout } | undefined;

  /** A batch with nothing to store is never delayed. Two such steps lie between a guest's place and its start. */
  defer(flush: () => void, hasWrites: () => boolean): void {
    setImmediate(() => (hasWrites() ? this.#pace(flush) : flush()));
  }

  /** Stops holding the next batch back, because a request is waiting for it. */
  flushNow(): void {
    this.#batches = new TokenBucket();
    this.#release();
  }

  #pace(flush: () => void): void {
    const isEarly = !this.#batches.has(1, PACE, performance.now());
    this.#batches.spend(1);
    if (isEarly) this.#delayed = { flush, timer: setTimeout(() => this.#release(), 1000 / PACE.perSecond) };
    else flush();
  }

  #release(): void {
    if (!this.#delayed) return;
    clearTimeout(this.#delayed.timer);
    setImmediate(this.#delayed.flush);
    this.#delayed = undefined;
  }
}
