import type { SiteId } from '@intertie/protocol';
import { Distribution } from './distribution.ts';
import type { Features } from './features.ts';
import { type LogStats, medianOf, spreadOf } from './log-stats.ts';
import { isSameWork, type Run, similarRunsAsSamples } from './similar-runs.ts';

export const DEFAULT_RUNTIME_MS = 60_000;
/** A time limit is only a hint. This is its weight, where the latest identical run has a weight of about one. */
const LIMIT_WEIGHT = 0.03;
/** The weight of each sample that stands for the workload's older runs, or for another site's. */
const OTHER_RUNS_WEIGHT = 0.1;
/** A user with no runs gets these guesses, as shares of the time limit or else of twice the default runtime. */
const UNINFORMED_SHARES = [0.002, 0.02, 0.1, 0.3, 0.6, 0.8];
/** Three points that approximate a normal distribution, in standard deviations. */
const NORMAL_POINTS = [-1, 0, 1];

/** The evidence that a prediction rests on, from the most specific to the least. */
export type Basis = 'ran-there' | 'gossiped' | 'ran-elsewhere' | 'same-user' | 'time-limit' | 'default';

/** A task's predicted runtime at home's speed, before it is scaled for a site. */
export interface Baseline {
  basis: Basis;
  runtimes: Distribution;
  likelyMs: number;
}

/** `elsewhere` is called only if none of the user's recent runs had exactly this workload. */
export function baselineOf(
  task: Features,
  runs: readonly Run[],
  slownessOf: (site: SiteId) => number,
  elsewhere: () => { site: SiteId; stats: LogStats } | undefined,
): Baseline {
  const { limitMs } = task;
  const samples = similarRunsAsSamples(task, runs, slownessOf);
  const ranBefore = runs.some((run) => isSameWork(run, task));
  const reported = ranBefore ? undefined : elsewhere();
  if (reported) {
    for (const point of NORMAL_POINTS) {
      const ms =
        (medianOf(reported.stats) / slownessOf(reported.site)) * Math.exp(point * spreadOf(reported.stats));
      samples.push({ ms: Math.min(ms, limitMs || ms), weight: (point === 0 ? 2 : 1) * OTHER_RUNS_WEIGHT });
    }
  }
  const isUninformed = samples.length === 0;
  if (isUninformed) {
    const maxMs = limitMs || 2 * DEFAULT_RUNTIME_MS;
    for (const share of UNINFORMED_SHARES) samples.push({ ms: share * maxMs, weight: LIMIT_WEIGHT });
  }
  if (limitMs > 0) samples.push({ ms: limitMs, weight: LIMIT_WEIGHT });

  const runtimes = new Distribution(samples);
  const uninformed = limitMs > 0 ? 'time-limit' : 'default';
  const basis = ranBefore || reported ? 'ran-elsewhere' : isUninformed ? uninformed : 'same-user';
  return { basis, runtimes, likelyMs: runtimes.likeliest() };
}
