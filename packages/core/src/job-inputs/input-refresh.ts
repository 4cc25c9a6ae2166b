// A job's inputs are copied at submission, but the jobs that it waits for may rewrite them later.

import { fillInPattern, globMatcher, type ManifestEntry, PLACEHOLDER } from '@intertie/protocol';
import { partition } from 'es-toolkit';
import type { FeedFailure, InputRefresh } from '../jobs/feeding.ts';
import { IndexSet } from '../jobs/index-set.ts';
import { type JobId, type JobRecord, jobState, type Progress, type TaskInputs } from '../jobs/job.ts';

export interface EarlierJob {
  record: JobRecord;
  progress: Progress;
  reruns: JobId[];
}

export class FeedError extends Error {
  constructor(readonly failure: FeedFailure) {
    super(failure.detail);
  }
}

export function staleInput(detail: string): FeedError {
  return new FeedError({ cause: 'input-stale', detail });
}

/**
 * The refresh to keep for reruns, once a job has its inputs. The items of --each have been checked, and a rerun has
 * only some of them. A job that takes outputs keeps none, since no earlier job may replace those.
 */
export function refreshOnceFed({ refresh, takes }: JobRecord): InputRefresh | undefined {
  return refresh && !takes ? { ...refresh, each: [], isDue: false } : undefined;
}

/** The jobs that this job comes after, and the job that it reruns. */
export function linkedJobs({ after = [], follows = [], rerunOf }: JobRecord): JobId[] {
  const awaited = [...after, ...follows].map(({ job }) => job);
  return rerunOf === undefined ? awaited : [...awaited, rerunOf];
}

/** Matches the paths of any task, by treating placeholders as wildcards. An item or a cell may hold "/". */
export function anyTaskMatcher(pattern: string): (path: string) => boolean {
  const numberless = pattern.replaceAll('{index}', '*');
  const last = [...numberless.matchAll(PLACEHOLDER)].at(-1);
  return globMatcher(last ? `**/*${numberless.slice(last.index + last[0].length)}` : numberless);
}

/** The patterns of a job's --in, with those that have a placeholder filled in for each of its tasks. */
export interface TaskPatterns {
  shared: string[];
  byTask: string[][];
}

export function taskPatternsOf(
  patterns: readonly string[],
  { indices }: JobRecord,
  tasks: readonly TaskInputs[],
): TaskPatterns {
  const [shared, own] = partition(
    patterns,
    (pattern) => fillInPattern(pattern, 0, tasks[0] ?? {}) === pattern,
  );
  const all = new IndexSet(indices);
  const byTask = tasks.map((task, position) =>
    own.map((each) => fillInPattern(each, all.at(position), task)),
  );
  return { shared, byTask };
}

/** Throws unless each pattern that matched nothing at submission matches one of the task's inputs by now. */
export function checkAbsent(patterns: readonly string[], inputs: readonly ReadonlySet<string>[]): void {
  for (const pattern of patterns) {
    const matches = globMatcher(pattern);
    if (inputs.some((paths) => paths.has(pattern)) || inputs.some((paths) => [...paths].some(matches)))
      continue;
    throw new FeedError({ cause: 'input-missing', detail: `nothing matches ${JSON.stringify(pattern)}` });
  }
}

/**
 * A user reruns a job after fixing a dependency that failed. Unless a rerun of that dependency succeeded, we do not
 * have the fixed files and the job's copies are stale, so this throws.
 */
export function checkFailuresFixed(
  record: JobRecord,
  earlier: ReadonlyMap<JobId, EarlierJob>,
  copies: readonly ManifestEntry[],
): void {
  const sentAt = record.refresh?.sentAt ?? record.submittedAt;
  const started = [...earlier.values()].filter(({ progress }) => progress.touched > 0);
  const records = [record, ...started.map((job) => job.record)];
  for (const { job: id, mustSucceed } of records.flatMap(({ follows = [] }) => follows)) {
    const job = earlier.get(id);
    if (!job || !mustSucceed || (job.progress.finishedAt ?? sentAt) < sentAt || isFixed(job, earlier))
      continue;
    const { work, directory } = job.record;
    const isKnown = work.outputs.length > 0 && directory === record.directory;
    const matchers = isKnown ? work.outputs.map(anyTaskMatcher) : [() => true];
    const copy = copies.find(({ path, content }) => content && matchers.some((matches) => matches(path)));
    if (copy)
      throw staleInput(
        `job ${id} may write ${JSON.stringify(copy.path)}, and neither it nor a rerun of it has succeeded`,
      );
  }
}

/** A rerun that was made while the job was still open lacks the tasks that failed later. */
function isFixed({ progress, reruns }: EarlierJob, earlier: ReadonlyMap<JobId, EarlierJob>): boolean {
  if (jobState(progress) === 'succeeded') return true;
  return reruns.some((id) => {
    const rerun = earlier.get(id);
    return rerun && rerun.record.submittedAt >= (progress.finishedAt ?? Infinity) && isFixed(rerun, earlier);
  });
}
