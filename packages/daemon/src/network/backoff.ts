import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_PAUSE_MS = 100;

/** The pauses between dials. They double up to `maxMs`, with jitter so that two ends do not dial in step. */
export class Backoff {
  #nextMs = FIRST_PAUSE_MS;
  #pause: AbortController | undefined;

  constructor(private readonly maxMs: number) {}

  /** Pass `ms` to replace the usual length of this one pause. */
  async pause(ms = this.#nextMs): Promise<void> {
    this.#nextMs = Math.min(2 * this.#nextMs, this.maxMs);
    this.#pause = new AbortController();
    await sleep(ms * (0.5 + Math.random() / 2), undefined, { signal: this.#pause.signal }).catch(
      () => undefined,
    );
  }

  cutShort(): void {
    this.#pause?.abort();
  }

  reset(): void {
    this.#nextMs = FIRST_PAUSE_MS;
  }
}
