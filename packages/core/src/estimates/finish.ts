// Turns runtime distributions of single tasks into a distribution of the end of a whole job.
import type { OpenJob } from '../jobs/open-job.ts';
import { Distribution } from '../prediction/distribution.ts';
import type { Prediction } from '../prediction/predictor.ts';
import type { Resources } from '../resources/resources.ts';

/** Weights tuned for one best guess give too narrow a range, so they are flattened and the time limit is added. */
const WIDENING = { weightPower: 0.7, limitWeight: 0.25 };
/** Runtimes above this quantile are treated as outliers, which say little about a sweep's other tasks. */
const USUAL_SHARE = 0.9;
/** A task has overrun once it has taken this many times its usual runtime, plus the time that a report takes. */
const OVERRUN = { times: 1.5, plusMs: 1_000 };

/** Times from now. Eight jobs in ten should end between `earlyMs` and `lateMs`. */
export interface FinishRange {
  earlyMs: number;
  likelyMs: number;
  lateMs: number;
}

export interface Remaining {
  /** The runtime of one task at the site where it will run. */
  runtimes: Distribution;
  /** The time until the slot that will run the last task first becomes free. */
  wait: Distribution;
  /** How many tasks that slot runs, one after another. The count is at least one. */
  rounds: number;
  /** How many of the job's tasks have succeeded, and so give evidence of its runtime. */
  ended: number;
}

export interface RunningTask {
  needs: Resources;
  prediction: Prediction;
  elapsedMs: number;
  hasOverrun: boolean;
  left: Distribution;
}

/** Widens a prediction for use in a range. A site's speed counts only if it clearly differs from home's. */
export function widenedRuntimes(
  { runtimes, slowness, doubt }: Pick<Prediction, 'runtimes' | 'slowness' | 'doubt'>,
  limitMs: number,
): Distribution {
  const scale = Math.abs(Math.log(slowness)) > 2 * doubt ? slowness : 1;
  const samples = runtimes.samples.map(({ ms, weight }) => ({
    ms: Math.max(1, Math.min(ms * scale, limitMs || ms * scale)),
    weight: weight ** WIDENING.weightPower,
  }));
  if (limitMs > 0) samples.push({ ms: limitMs, weight: WIDENING.limitWeight });
  return new Distribution(samples);
}

export function runningTask(
  { record, features }: OpenJob,
  prediction: Prediction,
  elapsedMs: number,
): RunningTask {
  const { needs, timeLimitMs } = record.work;
  const runtimes = widenedRuntimes({ ...prediction, doubt: 0 }, features.limitMs);
  const usualMs = prediction.slowness * prediction.runtimes.quantile(USUAL_SHARE);
  const hasOverrun = elapsedMs > OVERRUN.times * usualMs + OVERRUN.plusMs;
  return { needs, prediction, elapsedMs, hasOverrun, left: runtimes.after(elapsedMs, timeLimitMs) };
}

/** Corrects the predicted runtime of a job's waiting tasks by how long its running tasks have already taken. */
export function withOverruns(
  history: Distribution,
  running: readonly RunningTask[],
  ended: number,
): Distribution {
  const asPart = ({ elapsedMs, left }: RunningTask): { distribution: Distribution; weight: number } => ({
    distribution: left.map((ms) => elapsedMs + ms),
    weight: 1,
  });
  // Until a task has ended, the running tasks are the only evidence about this job.
  if (ended === 0) return Distribution.mix(running.map(asPart));
  const overruns = running.filter(({ hasOverrun }) => hasOverrun);
  if (overruns.length === 0) return history;
  // A slow task may be an exception, so it is weighed against all the tasks that the other slots ran meanwhile.
  const meanwhileMs = Math.min(...overruns.map(({ elapsedMs }) => elapsedMs));
  const usualTasks = ((running.length - overruns.length) * meanwhileMs) / history.quantile(0.5);
  return Distribution.mix([{ distribution: history, weight: 1 + usualTasks }, ...overruns.map(asPart)]);
}

/** The time until the running tasks have released this share of the resources that they hold. */
export function whenFreed(
  running: readonly RunningTask[],
  share: number,
  amountOf: (task: RunningTask) => number = () => 1,
): Distribution {
  const amounts = running.map(amountOf);
  return Distribution.combine(
    running.map(({ left }) => left),
    (durations) => {
      const ends = durations.map((ms, at) => ({ ms, weight: amounts[at] ?? 0 }));
      return new Distribution(ends).quantile(share);
    },
  );
}

/** The distribution of the latest of `ends`, which must not be empty. */
export function latestOf(ends: readonly Distribution[]): Distribution {
  const [first, second] = ends;
  return first && !second ? first : Distribution.combine(ends, (durations) => Math.max(...durations));
}

/** The waiting tasks go through the slots in rounds, and then the last of them runs to its end. */
export function finishOf({ runtimes, wait, rounds, ended }: Remaining): Distribution {
  const usualMs = runtimes.quantile(USUAL_SHARE);
  const mean = runtimes.meanOf((ms) => Math.min(ms, usualMs));
  // Many rounds average out the differences between tasks, but not our uncertainty about their mean.
  return runtimes.map((ms) => ms + (rounds - 1) * (mean + (ms - mean) / Math.sqrt(1 + ended))).plus(wait);
}

/** At most `count` of the items, evenly spaced from the first to the last. */
export function sampleEvenly<Item>(items: readonly Item[], count: number): Item[] {
  if (items.length <= count) return [...items];
  const step = (items.length - 1) / (count - 1);
  return Array.from({ length: count }, (_, at) => items[Math.round(at * step)] as Item);
}

export function rangeOf(finish: Distribution): FinishRange {
  const [earlyMs = 0, likelyMs = 0, lateMs = 0] = [0.1, 0.5, 0.9].map((share) =>
    Math.round(finish.quantile(share)),
  );
  return { earlyMs, likelyMs, lateMs };
}
