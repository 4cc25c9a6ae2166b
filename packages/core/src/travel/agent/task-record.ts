import type { HomeReason } from '../reasons/home-reason.ts';
import type { CopyReport, Saving } from '../reports/report.ts';

export interface TaskRef {
  submissionId: string;
  /** Such as "123" or "123_4". */
  taskId: string;
}

export interface CopyRef extends TaskRef {
  /** Differs for each copy. It is also the idempotency key of the gateway's job. */
  key: string;
}

/** The steps of a copy, in order. Nothing is stored of the first two, since they can simply be done again. */
export type CopyStep =
  'preparing' | 'uploading' | 'submitting' | 'queued' | 'running' | 'checking' | 'offering' | 'delivering';

export interface Copy {
  key: string;
  step: CopyStep;
  /** The gateway that it is submitted to, and its job there. */
  gateway: string;
  job?: string;
  site?: string;
  /** The Slurm job that it was made from. */
  request: string;
  restartCount: number;
  rulesVersion: string;
  sharesSnapshot: boolean;
  /** It was taken from the end of an array that home is working through. */
  isFromEnd: boolean;
  prepared?: PreparedCopy;
  /** When Slurm had planned to start the job, by the controller's clock. */
  plannedAt?: number;
  /** When Slurm last listed the job as waiting for resources, and not as put off. */
  waitedUntil?: number;
  ranMs?: number;
  /** How often a step has had to be done again. */
  interruptions: number;
}

/** What is known of a copy once its snapshot is taken. */
export interface PreparedCopy {
  sent: CopyReport['sent'];
  /** At the partner where it would start first. */
  transferMs: number;
  partnerWaitMs: number;
  /** The N of the array's %N, as the controller has it. */
  throttle?: number;
  /** Slurm cancels a job that is put off beyond its --deadline. */
  hasDeadline: boolean;
}

/** What the agent stores of a task that it has tried to copy. Another agent can go on from it. */
export interface TaskRecord extends TaskRef {
  /** Zero for a job that is no array. */
  index: number;
  /** How many copies were begun, and how many of them were dropped through no choice of the agent or the user. */
  begun: number;
  failures: number;
  copy?: Copy;
  pastCopies: CopyReport[];
  /** Why the last copy came to nothing. */
  reason?: HomeReason;
  /** It gets no more copies while the rules have this version. */
  givenUpUnder?: string;
  /** The claim for this restart count is taken, so no result could be delivered. */
  claimed?: number;
  /** When a host first said that it ran a copy. */
  firstRanAt?: number;
  /** The last start times that the agent asked Slurm for. Any other is the user's own. */
  putOffUntil: number[];
  /** Dropped copies that the gateway may still run. */
  toCancel: { gateway: string; job: string }[];
  travelled?: Saving;
}

export function newTaskRecord(task: TaskRef, index: number): TaskRecord {
  return { ...task, index, begun: 0, failures: 0, pastCopies: [], putOffUntil: [], toCancel: [] };
}

export function refOf({ submissionId, taskId }: TaskRef, { key }: Copy): CopyRef {
  return { submissionId, taskId, key };
}

export function isBeingPrepared(copy: Copy | undefined): boolean {
  return copy?.step === 'preparing' || copy?.step === 'uploading';
}

/** It has cost a partner no CPU time yet. */
export function isUnstarted(copy: Copy | undefined): boolean {
  return isBeingPrepared(copy) || copy?.step === 'submitting' || copy?.step === 'queued';
}

/** The agent may hold the claim, so only the delivery can say what becomes of the task. */
export function isBeingDelivered(copy: Copy | undefined): boolean {
  return copy?.step === 'offering' || copy?.step === 'delivering';
}
