import { TokenBucket } from '@intertie/core';

/** Most of a batch's cost is its sync and its messages, however few tasks it holds. */
const PACE = { perSecond: 50, burst: 30 };

/** When the driver takes its next batch. A quiet gateway stores each event at once, and a busy one gathers them for a moment. */
export class BatchPacer {
  #batches = new TokenBucket();
  #held: { flush: () => void; timer: NodeJS.Timeout } | undefined;

  defer(flush: () => void): void {
    const isEarly = !this.#batches.has(1, PACE, performance.now());
    this.#batches.spend(1);
    if (isEarly) this.#held = { flush, timer: setTimeout(() => this.#release(), 1000 / PACE.perSecond) };
    else setImmediate(flush);
  }

  /** Somebody waits for the next batch. */
  hurry(): void {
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
