/** Runs a job's steps that use the spool. A shared file system may fail for a while, so failed steps are retried. */
export class SpoolSteps {
  /** The first error since the spool last worked. */
  failure: { sinceMs: number; error: unknown } | undefined;
  /** Steps are kept by name, so that one which fails again is kept only once. */
  readonly #postponed = new Map<string, () => void>();

  constructor(
    private readonly nowMs: () => number,
    private readonly onFirstError: (error: Error) => void,
  ) {}

  run(name: string, step: () => void): void {
    try {
      step();
    } catch (error) {
      if (!this.failure) this.onFirstError(error as Error);
      this.failure ??= { sinceMs: this.nowMs(), error };
      this.#postponed.set(name, step);
    }
  }

  /** Tries the postponed steps again, and then `step`, which replaces any of its name. */
  retryAndRun(name: string, step: () => void): void {
    const postponed = [...this.#postponed].filter(([other]) => other !== name);
    this.#postponed.clear();
    for (const [other, earlier] of postponed) this.run(other, earlier);
    this.run(name, step);
    if (this.#postponed.size === 0) this.failure = undefined;
  }
}
