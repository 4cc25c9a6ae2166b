import { mapValues } from 'es-toolkit';
import type { GuestTables } from '../attempts/guest-table.ts';
import type { OpenAuditEntry } from '../audit/entry.ts';
import type { AuditArchive } from '../audit/trail.ts';
import type { UsageArchive } from '../audit/usage.ts';
import type { Context, CounterTables, Stored } from '../context/context.ts';
import type { TableWrite } from '../context/effects.ts';
import type { StoredMap } from '../context/stored-map.ts';
import type { Balance } from '../handoff/favours.ts';
import type { JobIndexArchive } from '../jobs/job-index.ts';
import type { JobArchive, JobTables } from '../jobs/job-table.ts';
import type { IntroducedSite } from '../joining/introductions.ts';
import type { InvitationRecord } from '../joining/invitations.ts';
import type { FormerMember, Member } from '../membership/members.ts';
import type { UserRecord } from '../membership/users.ts';
import type { Worker } from '../membership/workers.ts';
import type { ModularArchive } from '../modular/modular-job.ts';
import type { Delays } from '../prediction/peer-delays.ts';
import type { RuntimeTables } from '../prediction/predictor.ts';
import type { Wait } from '../prediction/wait-history.ts';
import type { HeardTables } from '../recovery/heard-versions.ts';
import type { Rollback } from '../recovery/rollback-detector.ts';
import type { FailureTables } from '../reputation/failure-model.ts';
import type { ReputationTables } from '../reputation/reputation.ts';
import type { RemovalArchive } from '../retention/retention.ts';
import type { UploadTables } from '../retention/uploads.ts';
import type { Drain } from '../sharing/sharing.ts';
import type { PeerCacheTables } from '../sites/peer-caches.ts';
import type { ProfileTables } from '../sites/peer-table.ts';
import type { IdempotencyTables } from '../submission/idempotency-keys.ts';
import type { CopyArchive, CopyRecord } from '../travel/reports/copy-table.ts';
import type { SlurmJobArchive } from '../travel/reports/slurm-jobs.ts';
import type { TravelDay } from '../travel/reports/totals.ts';

/** Raise this with every change to the stored records that an older gateway would misread. */
export const STORE_FORMAT = 1;

interface MapTables {
  member: Member;
  formerMember: FormerMember;
  candidate: IntroducedSite;
  drain: Drain;
  invitation: InvitationRecord;
  user: UserRecord;
  worker: Worker;
  openAudit: OpenAuditEntry;
  favour: Balance;
  delay: Delays;
  waits: Wait[];
  calibration: number[];
  resultTotal: { bytes: number };
  rollback: Rollback;
  openCopy: CopyRecord;
  travelDay: TravelDay;
}

/** These tables are loaded whole at each start, so they must grow only with the open work, never with history. */
type OpenTables = MapTables &
  CounterTables &
  IdempotencyTables &
  ProfileTables &
  PeerCacheTables &
  JobTables &
  GuestTables &
  RuntimeTables &
  ReputationTables &
  FailureTables &
  UploadTables &
  HeardTables;

/** These tables hold the history. The core writes them, and does not load them at a start. */
type ArchiveTables = JobIndexArchive &
  JobArchive &
  UsageArchive &
  AuditArchive &
  ModularArchive &
  RemovalArchive &
  CopyArchive &
  SlurmJobArchive;

export type Tables = OpenTables & ArchiveTables;
export type Table = keyof Tables;
export type Write = TableWrite<Table, Tables[Table]>;

export type OpenRecords = Stored<OpenTables>;

type StoredMaps = { [Name in keyof MapTables]: StoredMap<MapTables[Name]> };

export function storedMaps(context: Context, stored: OpenRecords): StoredMaps {
  return mapValues(stored, (rows, table) => context.storedMap<unknown>(table, rows)) as StoredMaps;
}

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
    keptTags: new Map(),
    cachedSet: new Map(),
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
    openCopy: new Map(),
    travelDay: new Map(),
  };
}

export const OPEN_TABLES = Object.keys(emptyRecords()) as (keyof OpenTables)[];
