import type { GuestTables } from '../attempts/guest-table.ts';
import type { AuditArchive, AuditTables } from '../audit/trail.ts';
import type { UsageArchive } from '../audit/usage.ts';
import type { CounterTables } from '../context/context.ts';
import type { Stored, TableWrite } from '../context/records.ts';
import type { FavourTables } from '../handoff/favours.ts';
import type { JobIndexArchive } from '../jobs/job-index.ts';
import type { JobArchive, JobTables } from '../jobs/job-table.ts';
import type { ResultTotalTables } from '../jobs/result-totals.ts';
import type { CandidateTables } from '../joining/introductions.ts';
import type { InvitationTables } from '../joining/invitations.ts';
import type { MemberTables } from '../membership/members.ts';
import type { UserTables } from '../membership/users.ts';
import type { WorkerTables } from '../membership/workers.ts';
import type { ModularArchive } from '../modular/modular-job.ts';
import type { CalibrationTables } from '../prediction/calibration.ts';
import type { RuntimeTables } from '../prediction/history-predictor.ts';
import type { DelayTables } from '../prediction/peer-delays.ts';
import type { WaitTables } from '../prediction/wait-history.ts';
import type { HeardTables } from '../recovery/heard-versions.ts';
import type { RollbackTables } from '../recovery/rollback-detector.ts';
import type { FailureTables } from '../reputation/failure-model.ts';
import type { GossipedRatingTables } from '../reputation/gossiped-ratings.ts';
import type { OwnRatingTables } from '../reputation/own-ratings.ts';
import type { RemovalArchive } from '../retention/retention.ts';
import type { UploadTables } from '../retention/uploads.ts';
import type { DrainTables } from '../sharing/sharing.ts';
import type { ProfileTables } from '../sites/peer-table.ts';
import type { IdempotencyTables } from '../submission/idempotency-keys.ts';

/** Rises with every change to the records below that an older gateway would misread. */
export const STORE_FORMAT = 1;

/** Loaded whole at each start, so their size follows the work in hand and never the history. */
type OpenTables = CounterTables &
  MemberTables &
  UserTables &
  WorkerTables &
  CandidateTables &
  InvitationTables &
  DrainTables &
  IdempotencyTables &
  ProfileTables &
  JobTables &
  ResultTotalTables &
  GuestTables &
  AuditTables &
  RuntimeTables &
  DelayTables &
  WaitTables &
  CalibrationTables &
  OwnRatingTables &
  GossipedRatingTables &
  FailureTables &
  FavourTables &
  UploadTables &
  HeardTables &
  RollbackTables;

/** Written once by the core, and read only by listings. */
type ArchiveTables = JobIndexArchive &
  JobArchive &
  UsageArchive &
  AuditArchive &
  ModularArchive &
  RemovalArchive;

export type Tables = OpenTables & ArchiveTables;
export type Table = keyof Tables;
export type Write = TableWrite<Table, Tables[Table]>;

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

export type OpenRecords = Stored<OpenTables>;

export function emptyRecords(): OpenRecords {
  return Object.fromEntries(OPEN_TABLES.map((table) => [table, new Map()])) as OpenRecords;
}
