/** A site's free CPUs from now on, as a step function of time. Each job gets the earliest period that it fits. */
export class CapacityPlan {
  /** Each step lasts until the next, and the last for ever. */
  readonly #steps: { fromMs: number; free: number }[];

  constructor(nowMs: number, freeCpus: number, running: Iterable<{ cpus: number; untilMs: number }>) {
    let step = { fromMs: nowMs, free: freeCpus };
    this.#steps = [step];
    for (const { cpus, untilMs } of [...running].sort((a, b) => a.untilMs - b.untilMs)) {
      if (untilMs > step.fromMs) {
        step = { fromMs: untilMs, free: step.free };
        this.#steps.push(step);
      }
      step.free += cpus;
    }
  }

  /** Adds a job, and returns its start time. */
  add(cpus: number, durationMs: number): number {
    const steps = this.#steps;
    let [first, end, startMs] = [0, 0, Number.POSITIVE_INFINITY];
    for (const step of steps) {
      if (step.fromMs >= startMs + durationMs) break;
      if (step.free < cpus) startMs = Number.POSITIVE_INFINITY;
      else if (startMs === Number.POSITIVE_INFINITY) [first, startMs] = [end, step.fromMs];
      end++;
    }
    const endMs = startMs + durationMs;
    if (steps[end]?.fromMs !== endMs)
      steps.splice(end, 0, { fromMs: endMs, free: steps[end - 1]?.free ?? 0 });
    for (const step of steps.slice(first, end)) step.free -= cpus;
    return startMs;
  }
}
