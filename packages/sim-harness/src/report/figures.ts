import type { Attempt, Replay } from '../policies/replay.ts';
import type { Job } from '../scenario/jobs.ts';

/** Below this a runtime would make any wait look like a huge slowdown. */
const SLOWDOWN_FLOOR_MS = 10_000;

export interface Spread {
  mean: number;
  median: number;
  p99: number;
  max: number;
}

/** Times are over the jobs that succeeded. */
export interface Figures {
  jobs: number;
  failed: number;
  waitSeconds: Spread;
  boundedSlowdown: Spread;
  turnaroundSeconds: Spread;
  /** The mean wait, with each job weighted by its CPU time. */
  weightedWaitSeconds: number;
  /** A share of the jobs that have one, or null if none has. */
  deadlinesMet: number | null;
}

/** The attempt whose result counted, by job number. */
export type Winners = readonly (Attempt | undefined)[];

export function winnersOf({ jobs, attempts }: Replay): Winners {
  const winners = new Array<Attempt | undefined>(jobs.length).fill(undefined);
  for (const attempt of attempts) if (attempt.outcome === 'succeeded') winners[attempt.job.number] = attempt;
  return winners;
}

export function rounded(value: number, decimals = 3): number {
  return Number(value.toFixed(decimals));
}

/** Percentiles are by nearest rank. */
function spreadOf(values: number[]): Spread {
  const sorted = Float64Array.from(values).sort();
  const at = (share: number): number => rounded(sorted[Math.ceil(share * sorted.length) - 1] ?? 0);
  const sum = sorted.reduce((total, value) => total + value, 0);
  return { mean: rounded(sum / Math.max(1, sorted.length)), median: at(0.5), p99: at(0.99), max: at(1) };
}

export function figuresOf(jobs: readonly Job[], winners: Winners): Figures {
  const [waits, slowdowns, turnarounds]: [number[], number[], number[]] = [[], [], []];
  let [cpuMs, weightedMs, deadlines, met] = [0, 0, 0, 0];
  for (const { number, submitMs, cpus, deadlineMs } of jobs) {
    if (deadlineMs !== undefined) deadlines++;
    const winner = winners[number];
    if (!winner) continue;
    const [waitMs, runMs] = [winner.startMs - submitMs, winner.endMs - winner.startMs];
    waits.push(waitMs / 1000);
    slowdowns.push(Math.max(1, (waitMs + runMs) / Math.max(runMs, SLOWDOWN_FLOOR_MS)));
    turnarounds.push((waitMs + runMs) / 1000);
    cpuMs += cpus * runMs;
    weightedMs += cpus * runMs * waitMs;
    if (deadlineMs !== undefined && waitMs + runMs <= deadlineMs) met++;
  }
  return {
    jobs: jobs.length,
    failed: jobs.length - waits.length,
    waitSeconds: spreadOf(waits),
    boundedSlowdown: spreadOf(slowdowns),
    turnaroundSeconds: spreadOf(turnarounds),
    weightedWaitSeconds: rounded(weightedMs / Math.max(1, cpuMs) / 1000),
    deadlinesMet: deadlines > 0 ? rounded(met / deadlines, 4) : null,
  };
}
