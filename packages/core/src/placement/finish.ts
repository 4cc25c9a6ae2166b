// From the beliefs about one task to one about the end of a whole job.
import type { Distribution } from '../prediction/distribution.ts';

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
  /** How many have shown what this job's tasks take. */
  ended: number;
}

/** The waiting tasks go through the slots in rounds, and then the last of them runs to its end. */
export function finishOf({ runtimes, wait, elapsedMs, waiting, slots, ended }: Remaining): Distribution {
  if (waiting === 0) return runtimes.after(elapsedMs);
  // Running tasks are, on average, half done.
  const rounds = wait ? Math.ceil(waiting / slots) - 1 : Math.max(0, waiting / slots - 0.5);
  const { mean } = runtimes;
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
