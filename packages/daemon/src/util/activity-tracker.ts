/** A fetch or an upload consists of many requests. After this long without one, it counts as finished. */
export const LONGEST_PAUSE_MS = 600_000;

/** Tracks which jobs or users have requests in progress, and when each last had one (by `performance.now`). */
export class ActivityTracker<Key> {
  readonly #activeRequests = new Map<Key, number>();
  readonly #endedAtMs = new Map<Key, number>();

  /** Returns the function that ends the request. A request that was refused does not count as activity. */
  begin(key: Key): (wasServed?: boolean) => void {
    this.#activeRequests.set(key, (this.#activeRequests.get(key) ?? 0) + 1);
    return (wasServed = true) => {
      const others = (this.#activeRequests.get(key) ?? 1) - 1;
      if (others > 0) this.#activeRequests.set(key, others);
      else this.#activeRequests.delete(key);
      if (wasServed) this.#endedAtMs.set(key, performance.now());
    };
  }

  isActive(key: Key): boolean {
    return this.#activeRequests.has(key);
  }

  wasActiveSince(key: Key, sinceMs: number): boolean {
    return this.isActive(key) || (this.#endedAtMs.get(key) ?? Number.NEGATIVE_INFINITY) >= sinceMs;
  }

  forgetBefore(ms: number): void {
    for (const [key, endedAtMs] of this.#endedAtMs) if (endedAtMs < ms) this.#endedAtMs.delete(key);
  }
}
