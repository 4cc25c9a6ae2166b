import type { Rate } from './rules.ts';

/** A token bucket that holds one period's tasks. The rate comes with each call, since it can be reloaded. */
export class Allowance {
  #spent = 0;
  #atMs = 0;

  hasOne(rate: Rate | undefined, nowMs: number): boolean {
    const earned = rate ? ((nowMs - this.#atMs) * rate.tasks) / rate.perMs : 0;
    // What was spent at an earlier, higher rate is no debt.
    this.#spent = Math.max(0, Math.min(this.#spent, rate?.tasks ?? 0) - earned);
    this.#atMs = nowMs;
    return !rate || this.#spent + 1 <= rate.tasks;
  }

  /** Negative for a refund. */
  spend(tasks: number): void {
    this.#spent = Math.max(0, this.#spent + tasks);
  }
}
