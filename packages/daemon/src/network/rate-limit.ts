import { TokenBucket, type TokenRate } from '@intertie/core';
import { LRUCache } from 'lru-cache';

const MAX_TRACKED = 10_000;

/** An allowance for each key. */
export class RateLimit {
  readonly #allowances = new LRUCache<string, TokenBucket>({ max: MAX_TRACKED });

  constructor(private readonly pace: TokenRate) {}

  allows(key: string, nowMs = performance.now()): boolean {
    const allowance = this.#allowances.get(key) ?? new TokenBucket();
    this.#allowances.set(key, allowance);
    return allowance.take(1, this.pace, nowMs);
  }
}
