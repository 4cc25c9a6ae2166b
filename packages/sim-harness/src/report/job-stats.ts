import type { Attempt, Replay } from '../replay/replay.ts';
import type { Job } from '../scenario/jobs.ts';

/** A shorter runtime counts as this long, or any wait would look like a huge slowdown. */
const SLOWDOWN_FLOOR_MS = 10_000;

export type Summary = Record<'mean' | 'median' | 'p99' | 'max', number | null>;

/** Times are over the jobs that succeeded, and null if none did. */
export interface JobStats {
  jobs: number;
  failed: number;
  waitSeconds: Summary;
  boundedSlowdown: Summary;
  turnaroundSeconds: Summary;
  /** The mean wait, with each job weighted by its CPU time. */
  weightedWaitSeconds: number | null;
  /** The share of jobs with a deadline that met it, or null if no job has one. */
  deadlinesMet: number | null;
}

/** The times of each job's accepted attempt, by job number. They are NaN for a job that has none. */
export interface Timings {
  waitMs: Float64Array;
  runMs: Float64Array;
}

export function acceptedAttempts({ attempts }: Replay): Attempt[] {
  return attempts.filter(({ outcome }) => outcome === 'succeeded');
}

export function timingsOf(replay: Replay): Timings {
  const column = (): Float64Array => new Float64Array(replay.jobs.length).fill(Number.NaN);
  const timings = { waitMs: column(), runMs: column() };
  for (const { job, startMs, endMs } of acceptedAttempts(replay)) {
    timings.waitMs[job.number] = startMs - job.submitMs;
    timings.runMs[job.number] = endMs - startMs;
  }
  return timings;
}

export function rounded(value: number, decimals = 3): number {
  return Number(value.toFixed(decimals));
}

/** Percentiles are by nearest rank. */
function summarise(values: number[]): Summary {
  if (values.length === 0) return { mean: null, median: null, p99: null, max: null };
  const sorted = new Float64Array(values).sort();
  const at = (share: number): number => rounded(sorted[Math.ceil(share * sorted.length) - 1] ?? 0);
  const sum = sorted.reduce((total, value) => total + value, 0);
  return { mean: rounded(sum / sorted.length), median: at(0.5), p99: at(0.99), max: at(1) };
}

export function jobStatsOf(jobs: readonly Job[], timings: Timings): JobStats {
  const [waits, slowdowns, turnarounds]: [number[], number[], number[]] = [[], [], []];
  let [cpuMs, weightedMs, deadlines, met] = [0, 0, 0, 0];
  for (const { number, cpus, deadlineMs } of jobs) {
    if (deadlineMs !== undefined) deadlines++;
    const waitMs = timings.waitMs[number] ?? Number.NaN;
    const runMs = timings.runMs[number] ?? Number.NaN;
    if (Number.isNaN(waitMs)) continue;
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
    waitSeconds: summarise(waits),
    boundedSlowdown: summarise(slowdowns),
    turnaroundSeconds: summarise(turnarounds),
    weightedWaitSeconds: waits.length === 0 ? null : rounded(weightedMs / Math.max(1, cpuMs) / 1000),
    deadlinesMet: deadlines > 0 ? rounded(met / deadlines, 4) : null,
  };
}
