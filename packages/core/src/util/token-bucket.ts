export interface TokenRate {
  perSecond: number;
  burst: number;
}

/** A rate limiter. The rate is passed with each call, since a reload can change it. */
export class TokenBucket {
  #spent = 0;
  #atMs = 0;

  has(amount: number, rate: TokenRate | undefined, nowMs: number): boolean {
    const { perSecond = 0, burst = 0 } = rate ?? {};
    // Cap the spending at the burst, so that tokens spent under an earlier, higher rate leave no debt.
    this.#spent = Math.max(0, Math.min(this.#spent, burst) - ((nowMs - this.#atMs) * perSecond) / 1000);
    this.#atMs = nowMs;
    return !rate || this.#spent + amount <= burst;
  }

  /** A negative amount is a refund. */
  spend(amount: number): void {
    this.#spent = Math.max(0, this.#spent + amount);
  }

  /** Spends the amount only if that many tokens are available. */
  take(amount: number, rate: TokenRate, nowMs: number): boolean {
    const isAvailable = this.has(amount, rate, nowMs);
    if (isAvailable) this.spend(amount);
    return isAvailable;
  }
}
