// From the beliefs about one task to one about the end of a whole job.
import { Distribution } from '../prediction/distribution.ts';
import type { Prediction } from '../prediction/predictor.ts';

/** The weights that suit a single best guess give too narrow a range, so they are flattened and the limit is added. */
const CAUTION = { weightPower: 0.7, limitWeight: 0.25 };
/** A few runs, or a limit, far beyond the rest say little about a sweep's many other tasks. */
const USUAL_SHARE = 0.9;

/** From now. Eight jobs in ten should end between the first and the last. */
export interface FinishRange {
  earlyMs: number;
  likelyMs: number;
  lateMs: number;
}

export interface Remaining {
  /** Of one task, where it will run. */
  runtimes: Distribution;
  /** Until the next task starts. Absent if one runs. */
  wait?: Distribution;
  /** How long the latest to start has run. */
  elapsedMs: number;
  waiting: number;
  /** How many will run at once. */
  slots: number;
  /** How many have succeeded, and so shown what this job's tasks take. */
  ended: number;
}

/** The runtimes to base a range on. A site's speed counts only where it is clear that it differs from home's. */
export function cautiousRuntimes(
  { runtimes, slowness, doubt }: Pick<Prediction, 'runtimes' | 'slowness' | 'doubt'>,
  limitMs: number,
): Distribution {
  const scale = Math.abs(Math.log(slowness)) > 2 * doubt ? slowness : 1;
  const samples = runtimes.samples.map(({ ms, weight }) => ({
    ms: Math.max(1, Math.min(ms * scale, limitMs || ms * scale)),
    weight: weight ** CAUTION.weightPower,
  }));
  if (limitMs > 0) samples.push({ ms: limitMs, weight: CAUTION.limitWeight });
  return new Distribution(samples);
}

/** The waiting tasks go through the slots in rounds, and then the last of them runs to its end. */
export function finishOf({ runtimes, wait, elapsedMs, waiting, slots, ended }: Remaining): Distribution {
  if (waiting === 0) return runtimes.after(elapsedMs);
  // Running tasks are, on average, half done.
  const rounds = wait ? Math.ceil(waiting / slots) - 1 : Math.max(0, waiting / slots - 0.5);
  const usualMs = runtimes.quantile(USUAL_SHARE);
  const mean = runtimes.meanOf((ms) => Math.min(ms, usualMs));
  // Rounds average out the tasks' differences, but not our doubt about what is usual for them.
  const work =
    rounds === 0 ? runtimes : runtimes.map((ms) => ms + rounds * (mean + (ms - mean) / Math.sqrt(1 + ended)));
  return wait ? work.plus(wait) : work;
}

export function rangeOf(finish: Distribution): FinishRange {
  const [earlyMs = 0, likelyMs = 0, lateMs = 0] = [0.1, 0.5, 0.9].map((share) =>
    Math.round(finish.quantile(share)),
  );
  return { earlyMs, likelyMs, lateMs };
}
