import { LRUCache } from 'lru-cache';

const MAX_TRACKED = 10_000;

/** A token bucket for each key. */
export class RateLimit {
  readonly #buckets = new LRUCache<string, { tokens: number; atMs: number }>({ max: MAX_TRACKED });

  constructor(private readonly rate: { perSecond: number; burst: number }) {}

  allows(key: string, nowMs = performance.now()): boolean {
    const { perSecond, burst } = this.rate;
    const last = this.#buckets.get(key) ?? { tokens: burst, atMs: nowMs };
    const tokens = Math.min(burst, last.tokens + ((nowMs - last.atMs) / 1000) * perSecond);
    this.#buckets.set(key, { tokens: tokens >= 1 ? tokens - 1 : tokens, atMs: nowMs });
    return tokens >= 1;
  }
}
