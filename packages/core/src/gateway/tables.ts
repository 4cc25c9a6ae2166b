import type { GuestTables } from '../attempts/guest-table.ts';
import type { AuditArchive, AuditTables } from '../audit/trail.ts';
import type { UsageArchive } from '../audit/usage.ts';
import type { CounterTables, Stored } from '../context/context.ts';
import type { TableWrite } from '../context/effects.ts';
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

/** Raise this with every change to the stored records that an older gateway would misread. */
export const STORE_FORMAT = 1;

/** These tables are loaded whole at each start, so they must grow only with the open work, never with history. */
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

/** These tables hold the history. The core writes them, and does not load them at a start. */
type ArchiveTables = JobIndexArchive &
  JobArchive &
  UsageArchive &
  AuditArchive &
  ModularArchive &
  RemovalArchive;

export type Tables = OpenTables & ArchiveTables;
export type Table = keyof Tables;
export type Write = TableWrite<Table, Tables[Table]>;

export type OpenRecords = Stored<OpenTables>;

export function emptyRecords(): OpenRecords {
  return {
    counters: new Map(),
    member: new Map(),
    formerMember: new Map(),
    candidate: new Map(),
    drain: new Map(),
    invitation: new Map(),
    user: new Map(),
    receipt: new Map(),
    worker: new Map(),
    profile: new Map(),
    openJob: new Map(),
    openProgress: new Map(),
    openInputs: new Map(),
    openTask: new Map(),
    guest: new Map(),
    origin: new Map(),
    openAudit: new Map(),
    workload: new Map(),
    runs: new Map(),
    slowness: new Map(),
    experience: new Map(),
    failures: new Map(),
    favour: new Map(),
    delay: new Map(),
    waits: new Map(),
    calibration: new Map(),
    hearsay: new Map(),
    uploadClaim: new Map(),
    resultTotal: new Map(),
    epoch: new Map(),
    heard: new Map(),
    rollback: new Map(),
  };
}

export const OPEN_TABLES = Object.keys(emptyRecords()) as (keyof OpenTables)[];
