import type { AttemptKey, Backend, BackendUpdate, Clock, PartitionSystem, Supplier } from '@intertie/core';
import type { FileSource } from '@intertie/files';
import type { LogStream, TaskIo } from '../attempt/task-io.ts';
import type { ExecutionConfig } from './config.ts';
import type { Pool, WorkerRegistry } from './workers.ts';

/** What a back end is opened with. `Sections` is its own part of the configuration. */
export interface BackendOptions<Sections = object> extends TaskIo {
  siteDir: string;
  /** Holds the blob stores and the tasks' directories. */
  spoolDir: string;
  config: ExecutionConfig & Sections;
  clock: Pick<Clock, 'now' | 'defer'>;
  /** The path of the runner's bundled script. */
  runnerPath: string;
  /** The name of the user who holds admin.token. */
  administrator: string;
  workers: WorkerRegistry;
  /** Reads results and logs from workers. */
  fileSource: FileSource;
  /** A user's name, or our alias for a partner. */
  nameOf(supplier: Supplier): string;
  onUpdate(update: BackendUpdate): void;
}

/** The systems of a cluster's nodes, which are known only from jobs that ran on them. */
export interface ClusterSystems {
  /** What is known just now. It also sends probes, so that a later call knows more. */
  forUsers(): Promise<PartitionSystem[]>;
  /** Sends any probes that are due to keep the advert true. */
  renewForGuests(): void;
}

/** An open back end: the interface that the core drives, and what the rest of the daemon needs besides. */
export interface SiteBackend {
  backend: Backend;
  sandboxed: boolean;
  /** It is known that no task can be traced. A cluster's nodes and a pool's workers each find that out for themselves. */
  lacksTracer?: boolean;
  /** If this is set, the back end runs only this user's tasks, and so no guests. */
  soleUser?: string;
  pool?: Pool;
  /** Set where a batch system has the nodes. */
  nodeSystems?: ClusterSystems;
  /** The socket of the MUNGE daemon that the cluster uses, if that is not MUNGE's default. */
  mungeSocket?(): Promise<string | undefined>;
  /** Why the back end can start nothing just now: one sentence for the cause, and then what to do about it. */
  problem(): string | undefined;
  /** The next piece of an attempt's log, from its start until it is forgotten. */
  readLog(key: AttemptKey, stream: LogStream, offset: number): Promise<Uint8Array>;
  /** Stops watching running tasks, without ending them. */
  close(): void;
}
