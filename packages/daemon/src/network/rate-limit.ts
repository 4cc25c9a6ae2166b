import { TokenBucket, type TokenRate } from '@intertie/core';
import { LRUCache } from 'lru-cache';

const MAX_TRACKED = 10_000;

/** A token bucket for each key. The number of buckets is bounded, because strangers choose some of the keys. */
export class RateLimit {
  readonly #buckets = new LRUCache<string, TokenBucket>({ max: MAX_TRACKED });

  constructor(private readonly rate: TokenRate) {}

  allows(key: string): boolean {
    const bucket = this.#buckets.get(key) ?? new TokenBucket();
    this.#buckets.set(key, bucket);
    return bucket.take(1, this.rate, performance.now());
  }
}
