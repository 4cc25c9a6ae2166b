import type { AttemptId, Blob, Cause, FileSet, Gossip, PeerMessage, SiteId } from '@intertie/protocol';
import type { AttemptKey, Launch } from '../backend/backend.ts';
import type { JobId } from './numbering.ts';

/** A set of files, and which rules its manifest must keep: those of a mounted tree, or else those of a task's directory. */
export interface SetRef extends FileSet {
  isTree?: boolean;
}

/** Files that belong to an attempt: its inputs and mounted trees, or its outputs and logs. */
export interface FileRefs {
  sets: SetRef[];
  blobs: Blob[];
}

export interface Transfer {
  key: AttemptKey;
  from: SiteId;
  attempt: AttemptId;
  purpose: 'inputs' | 'results';
  fileRefs: FileRefs;
  /** Only the manifests are fetched, and the `fetched` event says how much of each set is missing. */
  checkOnly?: boolean;
  /** The patterns that fetched outputs must match. If `complete` is set, every pattern needs a match. */
  asked?: { patterns: string[]; complete: boolean };
}

/** Up to `limit` of a job's closed tasks, in the order of their indices. */
export interface TaskPage {
  job: JobId;
  fromIndex: number;
  limit: number;
}

/** Something that the daemon or the simulator may want to log or react to. */
export type Notice =
  | { kind: 'job-changed'; job: JobId }
  /** A job or a module waits for `ModularJobs.feed`. The notice is repeated after each restart. */
  | { kind: 'inputs-due'; job: JobId }
  | { kind: 'attempt-ended'; attempt: AttemptId; site: SiteId; cause: Cause }
  | { kind: 'guest-ended'; attempt: AttemptId; origin: SiteId; owner: string; cause: Cause }
  /** The user's token or role has changed. */
  | { kind: 'user-changed'; name: string }
  /** The member has been admitted, moved, renamed, suspended, confirmed or removed. */
  | { kind: 'member-changed'; site: SiteId }
  | { kind: 'worker-suspended'; worker: SiteId }
  | { kind: 'rolled-back'; witness: SiteId; proven: boolean }
  | { kind: 'site-introduced'; site: SiteId; name: string; by: SiteId };

export type Effect =
  | { kind: 'send'; to: SiteId; message: PeerMessage }
  | { kind: 'publish'; gossip: Gossip }
  | { kind: 'dial' | 'hang-up'; site: SiteId }
  | { kind: 'recover'; live: Launch[]; uncollected: AttemptKey[] }
  | { kind: 'submit'; launch: Launch }
  | { kind: 'reserve'; launch: Launch; startWithinMs: number }
  | { kind: 'commit' | 'withdraw' | 'stop' | 'forget'; key: AttemptKey }
  | { kind: 'fetch'; transfer: Transfer }
  | { kind: 'read-tasks'; page: TaskPage }
  | { kind: 'abandon-fetch'; key: AttemptKey }
  | { kind: 'notice'; notice: Notice };

/** A write with no value is a deletion. If a batch has several writes for one key, the last one counts. */
export interface TableWrite<Name = string, Row = unknown> {
  table: Name;
  key: string;
  value?: Row;
}

/** None of `effects` may happen before all of `writes` are durable. */
export interface Batch<Write = TableWrite> {
  writes: Write[];
  effects: Effect[];
  wakeAtMs: number | undefined;
}
