// All that goes in and out of the agent. Actions are carried out in order, so a record is stored before what follows it.

import type { DeliveryStatus } from '../delivery/claim.ts';
import type { HomeReason } from '../reasons/home-reason.ts';
import type { TravelReport } from '../reports/report.ts';
import type { SlurmSubmission } from '../submission/submission.ts';
import type { QueueEntry } from './queue-entry.ts';
import type { CopyRef, PreparedCopy, TaskRecord, TaskRef } from './task-record.ts';
import type { TrackRecord } from './track-records.ts';

export interface Partners {
  /** Those that are connected and take guests. */
  count: number;
  idleCpus: number;
  /** The size of the largest. */
  mostCpus: number;
  /** None of them runs anything. */
  areIdle: boolean;
}

/** The end of one step of a copy. */
export type StepResult =
  | { kind: 'prepared'; prepared: PreparedCopy }
  | { kind: 'uploaded' }
  | { kind: 'submitted'; job: string }
  | { kind: 'accepted'; ranMs: number }
  | { kind: 'offered' }
  /** No copy of this submission can be made. If `mayPass`, that may change by itself. */
  | { kind: 'refused'; reason: HomeReason; mayPass: boolean }
  | { kind: 'dropped'; reason: HomeReason; mayRetry: boolean }
  /** The gateway or Slurm did not answer, so the step is worth doing again. */
  | { kind: 'interrupted'; reason: HomeReason };

export type AgentEvent =
  /** A new submission, or one that an earlier agent left, with what that agent stored. */
  | { kind: 'submission'; submission: SlurmSubmission; records: TaskRecord[]; reports: TravelReport[] }
  /** Answers `list-queue`. There are no entries if Slurm did not answer. */
  | { kind: 'queue'; entries?: QueueEntry[] }
  /** The task's wrapper has taken the claim. */
  | { kind: 'started-at-home'; task: TaskRef; restartCount: number }
  /** The gateway answers, or the rules have changed. */
  | { kind: 'gateway'; id: string; rulesVersion: string }
  | { kind: 'gateway-lost' }
  | { kind: 'partners'; partners: Partners }
  | { kind: 'step'; copy: CopyRef; result: StepResult }
  /** Only a job that has ended has a site. */
  | { kind: 'gateway-job'; job: string; state: 'waiting' | 'running' | 'ended'; site?: string }
  /** Answers `settle`. There is no status if that failed. */
  | { kind: 'settled'; task: TaskRef; status?: DeliveryStatus };

/** Each of these is answered by a `step` event. */
export type StepAction = { copy: CopyRef } & (
  | { kind: 'prepare'; request: string; mayShareSnapshot: boolean }
  | { kind: 'upload' }
  | { kind: 'submit' }
  | { kind: 'check'; job: string }
  | { kind: 'offer'; job: string }
);

export type AgentAction =
  | StepAction
  | { kind: 'save-task'; record: TaskRecord }
  | { kind: 'save-track-records'; records: TrackRecord[] }
  | { kind: 'list-queue' }
  /** Sets the tasks' start time, or with no `until` lets them start at once. */
  | { kind: 'put-off'; taskIds: string[]; until?: number }
  /** This and `cancel` are answered by a `gateway-job` event. */
  | { kind: 'look-up'; job: string }
  | { kind: 'cancel'; job: string }
  /** The copy's files are no longer needed. */
  | { kind: 'discard'; copy: CopyRef }
  | { kind: 'settle'; task: TaskRef; entry?: QueueEntry }
  | { kind: 'save-reports'; slurmId: string; reports: TravelReport[] }
  | { kind: 'send-reports'; reports: TravelReport[] }
  /** Slurm has forgotten the job, so only its reports are kept. */
  | { kind: 'forget'; submission: SlurmSubmission; reports: TravelReport[] };
