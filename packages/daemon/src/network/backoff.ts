const FIRST_MS = 100;

/** The pauses between dials. They double up to `maxMs`, with jitter so that two ends do not dial in step. */
export class Backoff {
  #nextMs = FIRST_MS;
  #endPause: (() => void) | undefined;

  constructor(private readonly maxMs: number) {}

  /** `ms` takes the place of the usual length, for this pause only. */
  async pause(ms = this.#nextMs): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, ms * (0.5 + Math.random() / 2));
    this.#nextMs = Math.min(2 * this.#nextMs, this.maxMs);
    this.#endPause = resolve;
    await promise;
    clearTimeout(timer);
  }

  /** Ends the pause that is under way, if one is. */
  cutShort(): void {
    this.#endPause?.();
  }

  reset(): void {
    this.#nextMs = FIRST_MS;
  }
}
