import type { AttemptKey } from '@intertie/core';
import type { Logger } from 'pino';

/** One job's steps that use the spool. A shared file system may fail for a while, so those that throw are kept. */
export class SpoolSteps {
  /** By name, so that a step which is asked for again is kept once. */
  readonly #postponed = new Map<string, () => void>();
  #failure: { sinceMs: number; error: unknown } | undefined;

  constructor(
    private readonly attempt: AttemptKey,
    private readonly context: { log: Logger; nowMs(): number },
  ) {}

  /** The first error since the spool last worked. */
  get failure(): { sinceMs: number; error: unknown } | undefined {
    return this.#failure;
  }

  run(name: string, step: () => void): void {
    try {
      step();
    } catch (error) {
      const { log, nowMs } = this.context;
      if (!this.#failure)
        log.error(
          { attempt: this.attempt, error: (error as Error).message },
          "a task's records cannot be read",
        );
      this.#failure ??= { sinceMs: nowMs(), error };
      this.#postponed.set(name, step);
    }
  }

  /** Tries the postponed steps again, and then `step`, which replaces any of its name. */
  retryAndRun(name: string, step: () => void): void {
    const postponed = [...this.#postponed].filter(([other]) => other !== name);
    this.#postponed.clear();
    for (const [other, earlier] of postponed) this.run(other, earlier);
    this.run(name, step);
    if (this.#postponed.size === 0) this.#failure = undefined;
  }
}
