import type { Profile, Ratings } from '@intertie/protocol';
import type { GuestRecord, OriginRecord } from '../attempts/guest.ts';
import type { AuditEntry, OpenAuditEntry } from '../audit/entry.ts';
import type { DailyUsage } from '../audit/usage.ts';
import type { Balance } from '../handoff/favours.ts';
import type { JobId, JobRecord, Progress, TaskInputs } from '../jobs/job.ts';
import type { ClosedTask, OpenTask } from '../jobs/task.ts';
import type { Candidate } from '../joining/introductions.ts';
import type { InvitationRecord } from '../joining/invitations.ts';
import type { FormerMember, Member } from '../membership/members.ts';
import type { UserRecord } from '../membership/users.ts';
import type { Worker } from '../membership/workers.ts';
import type { ModularRecord } from '../modular/modular-job.ts';
import type { WorkloadHistory } from '../prediction/log-stats.ts';
import type { Delays } from '../prediction/peer-delays.ts';
import type { Run } from '../prediction/similar-runs.ts';
import type { Wait } from '../prediction/wait-history.ts';
import type { HeardRecord } from '../recovery/heard-versions.ts';
import type { Rollback } from '../recovery/rollback-detector.ts';
import type { Observed } from '../reputation/failure-model.ts';
import type { Experience } from '../reputation/own-ratings.ts';
import type { UploadClaim } from '../retention/uploads.ts';
import type { Drain } from '../sharing/sharing.ts';
import type { IdempotencyRecord } from '../submission/idempotency-keys.ts';

/** Rises with every change to the records below that an older gateway would misread. */
export const STORE_FORMAT = 1;

/** What the site has issued by the end of one epoch. The first release stored none of the optional fields. */
export interface EpochRecord {
  epoch: number;
  starts: number;
  lastJob: number;
  firstSerial?: number;
  lastSerial: number;
  firstSequence?: number;
  /** Every version of the epoch has a lower sequence. */
  sequenceLimit?: number;
}

export interface Counters extends EpochRecord {
  /** From a restore until the next start: when its backup was made. */
  backedUpAt?: number;
  uptimeMs?: number;
  restoredAtUptimeMs?: number;
  /** The ranges of ids that restores have passed over. */
  skippedJobs?: [first: number, last: number][];
}

/** By the wall clock, so that evidence fades while the gateway is down too. */
interface Dated {
  at: number;
}

/** Loaded whole at each start, so their size follows the work in hand and never the history. */
interface OpenTables {
  counters: Counters;
  member: Member;
  formerMember: FormerMember;
  candidate: Candidate;
  drain: Drain;
  invitation: InvitationRecord;
  user: UserRecord;
  receipt: IdempotencyRecord;
  worker: Worker;
  profile: Profile;
  openJob: JobRecord;
  openProgress: Progress;
  openInputs: TaskInputs[];
  openTask: OpenTask;
  guest: GuestRecord;
  origin: OriginRecord;
  openAudit: OpenAuditEntry;
  workload: WorkloadHistory;
  runs: Run[];
  /** The logarithms of the latest ratios of a runtime at a peer to that of the same work at home. */
  slowness: number[];
  experience: Experience & Dated;
  failures: Observed & Dated;
  favour: Balance;
  delay: Delays;
  waits: Wait[];
  calibration: number[];
  hearsay: Ratings;
  uploadClaim: UploadClaim;
  resultTotal: { bytes: number };
  epoch: EpochRecord;
  heard: HeardRecord;
  rollback: Rollback;
}

/** Written once by the core, and read only by listings. */
interface ClosedTables {
  closedJob: { record: JobRecord; progress: Progress };
  closedInputs: TaskInputs[];
  closedTask: ClosedTask;
  modularJob: ModularRecord;
  jobIndex: { job: JobId };
  audit: AuditEntry;
  /** From an attempt to its key in `audit`. */
  auditIndex: string;
  usage: DailyUsage;
  /** A removed job whose tasks' records are yet to be cleared. */
  removedJob: { id: number };
}

export type Tables = OpenTables & ClosedTables;
export type Table = keyof Tables;

export const OPEN_TABLES = [
  'counters',
  'member',
  'formerMember',
  'candidate',
  'drain',
  'invitation',
  'user',
  'receipt',
  'worker',
  'profile',
  'openJob',
  'openProgress',
  'openInputs',
  'openTask',
  'guest',
  'origin',
  'openAudit',
  'workload',
  'runs',
  'slowness',
  'experience',
  'failures',
  'favour',
  'delay',
  'waits',
  'calibration',
  'hearsay',
  'uploadClaim',
  'resultTotal',
  'epoch',
  'heard',
  'rollback',
] as const satisfies (keyof OpenTables)[];

/** Each open table, in the order of its keys. */
export type OpenRecords = { [Name in keyof OpenTables]: Map<string, OpenTables[Name]> };

export function emptyRecords(): OpenRecords {
  return Object.fromEntries(OPEN_TABLES.map((table) => [table, new Map()])) as OpenRecords;
}

/** With no value, a deletion. Of several for one key in a batch, the last stands. */
export interface Write {
  table: Table;
  key: string;
  value?: Tables[Table];
}

// Padded, so that keys sort as their numbers do.
export function jobKey(job: number): string {
  return String(job).padStart(12, '0');
}

export function taskKey(job: number, index: number): string {
  return `${jobKey(job)}/${String(index).padStart(10, '0')}`;
}
