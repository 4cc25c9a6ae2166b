import { TokenBucket } from '@intertie/core';

/** Most of a batch's cost is its sync and its messages, however few tasks it holds. */
const PACE = { perSecond: 50, burst: 30 };

/** Decides when the driver takes its next batch: at once on a quiet gateway, and after a short delay on a busy one. */
export class BatchPacer {
  #batches = new TokenBucket();
  #held: { flush: () => void; timer: NodeJS.Timeout } | undefined;

  defer(flush: () => void): void {
    const isEarly = !this.#batches.has(1, PACE, performance.now());
    this.#batches.spend(1);
    if (isEarly) this.#held = { flush, timer: setTimeout(() => this.#release(), 1000 / PACE.perSecond) };
    else setImmediate(flush);
  }

  /** Stops holding the next batch back, because a request is waiting for it. */
  flushNow(): void {
    this.#batches = new TokenBucket();
    this.#release();
  }

  #release(): void {
    if (!this.#held) return;
    clearTimeout(this.#held.timer);
    setImmediate(this.#held.flush);
    this.#held = undefined;
  }
}
