import { Allowance, type Pace } from '@intertie/core';
import { LRUCache } from 'lru-cache';

const MAX_TRACKED = 10_000;

/** An allowance for each key. */
export class RateLimit {
  readonly #allowances = new LRUCache<string, Allowance>({ max: MAX_TRACKED });

  constructor(private readonly pace: Pace) {}

  allows(key: string, nowMs = performance.now()): boolean {
    const allowance = this.#allowances.get(key) ?? new Allowance();
    this.#allowances.set(key, allowance);
    return allowance.take(1, this.pace, nowMs);
  }
}
