import type { Cause, FileSet, JobPolicy, SiteId, Work } from '@intertie/protocol';
import type { JobId } from '../context/numbering.ts';
import type { Feed, FeedFailure, InputRefresh } from './feeding.ts';
import type { IndexRange } from './index-set.ts';
import type { FinalState } from './task.ts';

export interface Dependency {
  job: JobId;
  /** If false, it only has to end. */
  mustSucceed: boolean;
  /** Its name, where both are modules of one job. */
  module?: string;
}

export interface JobSpec extends JobPolicy {
  name: string;
  work: Work;
  indices: IndexRange[];
  /** Run only there. */
  sites?: SiteId[];
  /** Its user has opted in to its leaving the site. */
  forward?: boolean;
  /** The only peers that may receive it, where the site's rules closed the list at submission. */
  audience?: SiteId[];
  /** Jobs to wait for, all of which were open at submission. */
  after?: Dependency[];
  /** All the jobs that its user told it to come after, ended or not. Its own modular job's modules are not among them. */
  follows?: Dependency[];
  /** Set if those jobs may write its inputs. */
  refresh?: InputRefresh;
  /** The absolute path that it was submitted from. It is only compared with other jobs', and never leaves the site. */
  directory?: string;
  rerunOf?: JobId;
  /** The modular job that it is a module of. */
  partOf?: JobId;
  /** Outputs that have yet to become its inputs. No task is placed until they have. */
  takes?: Feed[];
  /** Absent for the shortest time. */
  objective?: 'reliability';
}

export interface JobRecord extends JobSpec {
  id: JobId;
  submittedAt: number;
}

/** What one task has beside the job's shared inputs. A job lists these in the order of its indices. */
export interface TaskInputs {
  inputs?: FileSet;
  item?: string;
}

export interface Progress {
  total: number;
  /** Tasks from this position on are untouched, and have no record of their own. */
  touched: number;
  running: number;
  closed: Record<FinalState, number>;
  /** Closed tasks by where they last ran. */
  sites: Record<SiteId, number>;
  causes: Partial<Record<Cause | FeedFailure['cause'], number>>;
  cancelled: boolean;
  /** Those of the job's dependencies that have yet to end. */
  awaits?: JobId[];
  /** The dependency for whose failure it was cancelled. */
  failedDependency?: JobId;
  /** Why it failed before any of its tasks was placed. */
  unfed?: FeedFailure;
  /** Under --verify: the sites that have been outvoted, and not yet cleared. Their word alone settles none of its tasks. */
  caught?: SiteId[];
  /** Its closed tasks from this index on have yet to be searched for results that stood on those sites' word. */
  recheckFrom?: number;
  /** The size of its closed tasks' outputs and logs. */
  resultBytes?: number;
  finishedAt?: number;
  finishedAtUptimeMs?: number;
}

export type JobState = 'waiting' | 'running' | 'succeeded' | 'failed' | 'cancelled';

export function newProgress(total: number): Progress {
  const closed = { succeeded: 0, failed: 0, cancelled: 0, lost: 0 };
  return { total, touched: 0, running: 0, closed, sites: {}, causes: {}, cancelled: false };
}

export function closedCount({ closed }: Progress): number {
  return closed.succeeded + closed.failed + closed.cancelled + closed.lost;
}

/** Whether all its tasks have ended, and none may yet be reopened. */
export function hasEnded(progress: Progress): boolean {
  return closedCount(progress) === progress.total && progress.recheckFrom === undefined;
}

export function jobState(progress: Progress): JobState {
  if (!hasEnded(progress)) return closedCount(progress) + progress.running > 0 ? 'running' : 'waiting';
  if (progress.closed.succeeded === progress.total) return 'succeeded';
  return progress.closed.cancelled > 0 ? 'cancelled' : 'failed';
}

/** The inputs of the task that has the most. */
export function largestInputBytes({ work }: JobSpec, taskInputs: readonly TaskInputs[]): number {
  return (
    (work.inputs?.bytes ?? 0) + taskInputs.reduce((most, { inputs }) => Math.max(most, inputs?.bytes ?? 0), 0)
  );
}

// Padded, so that keys sort as their numbers do.
export function jobKey(job: number): string {
  return String(job).padStart(12, '0');
}

export function taskKey(job: number, index: number): string {
  return `${jobKey(job)}/${String(index).padStart(10, '0')}`;
}
