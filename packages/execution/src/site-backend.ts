import type { WorkerInfo } from '@intertie/api';
import type { AttemptKey, Backend, BackendUpdate, Clock, Launch, Supplier } from '@intertie/core';
import type { BlobStores, FileServer, ManifestCache, TailChunk } from '@intertie/files';
import type { SiteId } from '@intertie/protocol';
import type { Stream } from '@libp2p/interface';
import type { Logger } from 'pino';
import type { Config } from '../../daemon/src/config/schema.ts';

export type LogStream = 'stdout' | 'stderr';

/** Where the files of the tasks on one machine, or on one shared file system, come from and go to. */
export interface Surroundings {
  self: SiteId;
  blobStores: BlobStores;
  manifests: ManifestCache;
  readStdin(launch: Launch, offset: number): Promise<TailChunk>;
  log: Logger;
}

export interface BackendOptions extends Surroundings {
  siteDir: string;
  /** Holds the shelves and the tasks' directories. */
  spoolDir: string;
  config: Config;
  clock: Pick<Clock, 'now' | 'defer'>;
  /** A user's name, or our alias for a partner. */
  nameOf(supplier: Supplier): string;
  onUpdate(update: BackendUpdate): void;
}

/** The side of the pool back end that its workers and its administrator see. */
export interface Pool {
  files: FileServer;
  accept(worker: SiteId, stream: Stream): Promise<void>;
  describe(): WorkerInfo[];
  /** For one that has been removed. Its tasks are placed again. */
  dismiss(worker: SiteId): void;
}

/** A back end as the daemon sees it: the core's interface, and what only the world around it needs. */
export interface SiteBackend {
  backend: Backend;
  sandboxed: boolean;
  pool?: Pool;
  /** Why it can start nothing just now, with the cure. */
  problem(): string | undefined;
  /** The next piece of an attempt's log, once it has started and until it is forgotten. */
  readLog(key: AttemptKey, stream: LogStream, offset: number): Promise<Uint8Array>;
  /** Lets go of running tasks without ending them. */
  close(): void;
}
