// What a batch system reports, in terms that suit any of them. Each system translates its own states into these.
import type { Abi, AttemptKey, Cause, SystemIdentity } from '@intertie/protocol';
import type { Resources } from '../resources/resources.ts';
import type { Queue } from './settings.ts';

/** A node is listed once for each partition that it is in. The last list is stored with these field names. */
export interface ListedNode extends Resources, Abi, SystemIdentity {
  name: string;
  allocatedCpus: number;
  /** The node's unused resources. This is absent while the node takes no jobs. */
  free?: Resources;
  /** The longest that a job may run on the node. */
  maxMs?: number;
  partition: string;
  inDefaultPartition: boolean;
  partitionIsUp: boolean;
  lacksTracer?: boolean;
}

/** Why a job waits or was refused. `text` has the batch system's own words. */
export interface JobReason {
  kind:
    | 'busy-nodes' // It will take the next nodes that suit it.
    | 'out-of-service' // Its partition or its nodes are down or reserved.
    | 'quota' // Its account has all that it may have, whatever is idle.
    | 'too-long' // It asks for more time than it may.
    | 'impossible' // It would wait for ever.
    | 'maybe-too-long' // It would wait for ever, and its time limit is the likely cause.
    | 'other';
  text: string;
}

/** `changing` stands for any passing state, such as being set up, suspended or cleaned up. */
export type BatchJobState = 'waiting' | 'running' | 'changing' | 'ended';

/** A job of any user that has not ended. */
export interface QueuedJob {
  id: string;
  state: BatchJobState;
  reason: JobReason;
  cpus: number;
  partitions: string[];
  /** The planned start, by the wall clock. */
  startsAtMs?: number;
  jobLimitMs?: number;
  elapsedMs: number;
}

export interface JobEnd {
  /** `exited` means that the job's script ended by itself, with any code. */
  kind: 'exited' | 'timed-out' | 'cancelled' | 'node-failed' | 'other';
  /** The batch system's name for the state. */
  state: string;
  /** `cause` and `detail` describe the task's end if it left no exit code of its own. */
  cause: Cause;
  detail: string;
}

/** A job that this gateway submitted. It is recognised by its attempt's key, because its id may never have been learned. */
export interface OwnJob {
  key: AttemptKey;
  id: string;
  state: BatchJobState;
  reason: JobReason;
  /** Set if, and only if, the job has ended. */
  end?: JobEnd;
  elapsedMs: number;
  nodeList: string;
}

export interface Listings {
  own: OwnJob[];
  queue: QueuedJob[];
  nodes: ListedNode[];
}

/** The nodes that a job in any of these queues could get. */
export function nodesIn(nodes: readonly ListedNode[], queues: readonly Queue[]): ListedNode[] {
  const names = new Set(queues.flatMap(({ partition }) => partition?.split(',')));
  return nodes.filter(
    (node) => names.has(node.partition) || (node.inDefaultPartition && names.has(undefined)),
  );
}

export function maxMsOf({ maxMs = Infinity }: ListedNode): number {
  return maxMs;
}
