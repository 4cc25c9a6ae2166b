import type { Abi, Cause, FileSet, JobPolicy, SiteId, TaskValues, Work } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import type { JobId } from '../context/numbering.ts';
import type { Feed, FeedFailure, InputRefresh } from './feeding.ts';
import type { IndexRange } from './index-set.ts';
import type { FinalState } from './task.ts';

export type { JobId };

export interface Dependency {
  job: JobId;
  /** If false, the job only has to end. */
  mustSucceed: boolean;
  /** The awaited job's name, if both jobs are modules of one modular job. */
  module?: string;
}

export interface JobSpec extends JobPolicy {
  name: string;
  work: Work;
  indices: IndexRange[];
  /** The only sites at which the job may run. */
  sites?: SiteId[];
  /** The user has agreed that the job may leave this site. */
  forward?: boolean;
  /** The only peers that may receive the job, if the site's rules fixed that list at submission. */
  audience?: SiteId[];
  /** Jobs to wait for, all of which were open at submission. */
  after?: Dependency[];
  /** All the jobs that the user asked to wait for, ended or not. Modules of the same modular job are not listed. */
  follows?: Dependency[];
  /** Set if those jobs may write this job's inputs. */
  refresh?: InputRefresh;
  /** The absolute path of the submission. It is only compared with other jobs' paths, and never leaves the site. */
  directory?: string;
  /** What each of `work.mounts` is, in the user's words. These never leave the site either. */
  mountLabels?: string[];
  /** Set if the tree at "/" is the site's published image. It lies among this administrator's uploads. */
  imageOwner?: string;
  rerunOf?: JobId;
  /** The modular job of which this job is a module. */
  partOf?: JobId;
  /** Outputs that must still become this job's inputs. No task is placed until then. */
  takes?: Feed[];
  /** The first runs of the jobs and modules that were named with --from-job. */
  fromJobs?: JobId[];
  /** If absent, the objective is the shortest time. */
  objective?: 'reliability';
}

export interface JobRecord extends JobSpec {
  id: JobId;
  submittedAt: number;
}

/** A task's own inputs, in addition to the job's shared ones. A job lists these in the order of its indices. */
export interface TaskInputs extends TaskValues {
  inputs?: FileSet;
}

export interface Progress {
  total: number;
  /** Tasks from this position on are untouched: they have never been placed, and have no record of their own. */
  touched: number;
  running: number;
  closed: Record<FinalState, number>;
  /** Closed tasks by where they last ran. */
  sites: Record<SiteId, number>;
  causes: Partial<Record<Cause | FeedFailure['cause'], number>>;
  cancelled: boolean;
  /** The job's dependencies that have not ended yet. */
  awaits?: JobId[];
  /** The dependency whose failure cancelled this job. */
  failedDependency?: JobId;
  /** Set if the job failed because it could not be given its inputs. */
  unfed?: FeedFailure;
  /** Under --verify: sites that were outvoted and are not trusted again yet. Their result alone settles no task. */
  caught?: SiteId[];
  /** Closed tasks from this index on must still be searched for results that rest only on those sites. */
  recheckFrom?: number;
  /** The sites that were too old for a task's programs, each with what that showed the programs to need. */
  tooOld?: Record<SiteId, Abi>;
  /** The size of the closed tasks' outputs and logs. */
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

/** Whether all the job's tasks have ended, and none can still be reopened. */
export function hasEnded(progress: Progress): boolean {
  return closedCount(progress) === progress.total && progress.recheckFrom === undefined;
}

export function jobState(progress: Progress): JobState {
  if (!hasEnded(progress)) return closedCount(progress) + progress.running > 0 ? 'running' : 'waiting';
  if (progress.closed.succeeded === progress.total) return 'succeeded';
  return progress.closed.cancelled > 0 ? 'cancelled' : 'failed';
}

/** The size of the inputs of the task that has the most, shared inputs and mounted trees included. */
export function largestInputBytes({ work }: JobSpec, taskInputs: readonly TaskInputs[]): number {
  const mostOwn = taskInputs.reduce((most, { inputs }) => Math.max(most, inputs?.bytes ?? 0), 0);
  return (work.inputs?.bytes ?? 0) + sumBy(work.mounts ?? [], ({ tree }) => tree.bytes) + mostOwn;
}

// The number is padded with zeros, so that the keys sort in numeric order.
export function jobKey(job: number): string {
  return String(job).padStart(12, '0');
}

export function taskKey(job: number, index: number): string {
  return `${jobKey(job)}/${String(index).padStart(10, '0')}`;
}
