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

/** The user or site that supplied a file. Knowing a hash gives no access to another supplier's files. */
export type Supplier = { kind: 'user'; name: string } | { kind: 'site'; site: SiteId };

/** All that a back end needs to run one attempt: its job's whole `Work`, with the index and the item filled in. */
export interface Launch extends Omit<Work, 'inputs'> {
  key: AttemptKey;
  attempt: AttemptId;
  guest: boolean;
  /** Set at a worker, to which every task is a guest, if the task belongs to the site's own users. */
  own?: boolean;
  /** A second run would do harm, so the record of the start must survive even a power cut. */
  atMostOnce?: boolean;
  /** The predicted runtime. The back end plans with it, but never ends a task for exceeding it. */
  expectedMs: number;
  supplier: Supplier;
  /** The job's shared inputs, and then the task's own. */
  inputs: FileSet[];
  /** The first of `inputs` is likely to serve other tasks too, so one copy of it should serve them all. */
  hasSharedInputs?: boolean;
}

export interface Machines {
  nodeClasses: NodeClass[];
  /** The free resources in which the back end would start a task at once. */
  gaps: Gap[];
  /** The CPUs that any task or job holds. Absent if the back end cannot tell just now. */
  busyCpus?: number;
  /** The part of `busyCpus` held by jobs that were submitted straight to the batch system. */
  otherCpus?: number;
  /** The ranks of one task may run on several nodes. */
  spansNodes?: boolean;
  /** Some of the machines are known to have no tracer, and a task cannot be kept off them. */
  lacksTracer?: boolean;
}

export interface Capacity extends Machines {
  /** Set if the machines or gaps for guests differ from those for the site's own users. */
  forGuests?: Machines;
  /** How long a small task would wait if it joined the queue. */
  waitMs: number;
  /** True if none of the site's own tasks are waiting. */
  queueOpen: boolean;
  /** How many of the site's own tasks may wait in the back end. */
  window: number;
}

export type BackendChange =
  | { kind: 'placed'; key: AttemptKey }
  | { kind: 'started'; key: AttemptKey }
  | { kind: 'ended'; key: AttemptKey; outcome: Outcome }
  /** The back end does not hold the task, knows of no start, and will not start it. */
  | { kind: 'dropped'; key: AttemptKey };

/** `capacity` already reflects `changes`. */
export interface BackendUpdate {
  changes: BackendChange[];
  capacity: Capacity;
}

/**
 * Runs a site's tasks. Calls return at once, are safe to repeat, and are answered later by a `BackendUpdate`. A
 * contract suite in the execution package tests every back end against this interface.
 */
export interface Backend {
  capacity(): Capacity;
  /**
   * The first call after a start. The back end reports the state of each of `live`, which is `placed` for a task in a
   * queue that outlived the gateway. It keeps the outputs of `uncollected`, and ends and removes all else.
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
