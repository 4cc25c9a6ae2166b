export interface TokenRate {
  perSecond: number;
  burst: number;
}

/** A token bucket. The pace comes with each call, since it can be reloaded. */
export class TokenBucket {
  #spent = 0;
  #atMs = 0;

  has(amount: number, pace: TokenRate | undefined, nowMs: number): boolean {
    const { perSecond = 0, burst = 0 } = pace ?? {};
    // What was spent at an earlier, higher pace is no debt.
    this.#spent = Math.max(0, Math.min(this.#spent, burst) - ((nowMs - this.#atMs) * perSecond) / 1000);
    this.#atMs = nowMs;
    return !pace || this.#spent + amount <= burst;
  }

  /** Negative for a refund. */
  spend(amount: number): void {
    this.#spent = Math.max(0, this.#spent + amount);
  }

  /** Spends it only if it is there. */
  take(amount: number, pace: TokenRate, nowMs: number): boolean {
    const isThere = this.has(amount, pace, nowMs);
    if (isThere) this.spend(amount);
    return isThere;
  }
}
