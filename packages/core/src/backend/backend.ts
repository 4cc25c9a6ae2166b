import type {
  AttemptId,
  AttemptKey,
  FileSet,
  Gap,
  NodeClass,
  Outcome,
  SiteId,
  Work,
} from '@intertie/protocol';

export type { AttemptKey };

export function attemptKey(origin: SiteId, id: AttemptId): AttemptKey {
  return `${origin}-${id.epoch}-${id.serial}` as AttemptKey;
}

/** Who supplied some bytes. Knowing a hash gives no access to another supplier's files. */
export type Supplier = { kind: 'user'; name: string } | { kind: 'site'; site: SiteId };

/** All that a back end needs to run one attempt: its job's whole `Work`, with the index and the item filled in. */
export interface Launch extends Omit<Work, 'inputs'> {
  key: AttemptKey;
  attempt: AttemptId;
  guest: boolean;
  /** Set at a worker, to which every task is a guest, if the task belongs to the site's own users. */
  own?: boolean;
  /** A second run would do harm, so not even a power cut may hide its start. */
  atMostOnce?: boolean;
  /** For planning only: a prediction never ends a task. */
  expectedMs: number;
  supplier: Supplier;
  /** The job's shared inputs, and then the task's own. */
  inputs: FileSet[];
  /** The first of `inputs` is likely to serve other tasks too, so one copy of it should serve them all. */
  hasSharedInputs?: boolean;
}

export interface Machines {
  nodeClasses: NodeClass[];
  /** What the back end would really fill at once. */
  gaps: Gap[];
  /** Held by any task or job. Absent if the back end cannot tell just now. */
  busyCpus?: number;
  /** Of those, the CPUs of jobs that reached a batch system by another way than this gateway. */
  otherCpus?: number;
  /** The ranks of one task may run on several nodes. */
  spansNodes?: boolean;
}

export interface Capacity extends Machines {
  /** Set where guests may use other machines than the site's own users, or in other ways. */
  forGuests?: Machines;
  /** How long a small task would wait if it joined the queue. */
  waitMs: number;
  /** None of the site's own tasks wait. */
  queueOpen: boolean;
  /** How many of the site's own tasks it will hold waiting. */
  window: number;
}

export type BackendChange =
  | { kind: 'placed'; key: AttemptKey }
  | { kind: 'started'; key: AttemptKey }
  | { kind: 'ended'; key: AttemptKey; outcome: Outcome }
  /** The back end does not hold it, knows of no start, and will not start it. */
  | { kind: 'dropped'; key: AttemptKey };

/** `capacity` already reflects `changes`. */
export interface BackendUpdate {
  changes: BackendChange[];
  capacity: Capacity;
}

/**
 * A site's way to run tasks. Calls return at once, are safe to repeat, and are answered later by
 * updates. The contract suite in the daemon's `backends/testing` holds every back end to this.
 */
export interface Backend {
  capacity(): Capacity;
  /**
   * The first call after a start. Each of `live` is answered by how it stands: `placed` if it
   * still waits in a queue that outlived the gateway. The outputs of
   * `uncollected` are kept. Anything else that the back end finds is ended and removed.
   */
  recover(live: Launch[], uncollected: AttemptKey[]): void;
  /** Queues one of the site's own tasks. Answered by `placed`. */
  submit(launch: Launch): void;
  /** Holds a guest's place if it can start in time and delay no planned start: `placed` or `dropped`. */
  reserve(launch: Launch, startWithinMs: number): void;
  /** Lets a reserved guest start. Does nothing once its place is gone. */
  commit(key: AttemptKey): void;
  /** Answered by `dropped`, unless `started` has been or will be reported. */
  withdraw(key: AttemptKey): void;
  /** Like `withdraw`, but a task that has started is ended as cancelled. */
  stop(key: AttemptKey): void;
  /** Removes what the task left, now or as soon as it has ended. */
  forget(key: AttemptKey): void;
}
