/** Which jobs or users have requests under way, and when each last had one. Times are those of `performance.now`. */
export class ActivityTracker<Key> {
  readonly #underWay = new Map<Key, number>();
  readonly #endedAtMs = new Map<Key, number>();

  /** Returns what ends the request. One that was refused does not count as a use. */
  begin(key: Key): (wasServed?: boolean) => void {
    this.#underWay.set(key, (this.#underWay.get(key) ?? 0) + 1);
    return (wasServed = true) => {
      const others = (this.#underWay.get(key) ?? 1) - 1;
      if (others > 0) this.#underWay.set(key, others);
      else this.#underWay.delete(key);
      if (wasServed) this.#endedAtMs.set(key, performance.now());
    };
  }

  isUnderWay(key: Key): boolean {
    return this.#underWay.has(key);
  }

  wasActiveSince(key: Key, sinceMs: number): boolean {
    return this.isUnderWay(key) || (this.#endedAtMs.get(key) ?? Number.NEGATIVE_INFINITY) >= sinceMs;
  }

  forgetBefore(ms: number): void {
    for (const [key, endedAtMs] of this.#endedAtMs) if (endedAtMs < ms) this.#endedAtMs.delete(key);
  }
}

/** A fetch or an upload is many requests. After this much silence it is taken to be over. */
export const LONGEST_PAUSE_MS = 600_000;
