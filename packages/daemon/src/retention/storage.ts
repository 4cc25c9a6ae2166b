import type { BlobStores, ManifestCache } from '@intertie/files';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import type { Engine } from '../engine/engine.ts';
import type { DiskMonitor } from '../monitoring/disk-monitor.ts';
import type { JobReader } from '../store/job-reader.ts';
import type { Store } from '../store/store.ts';
import { Quotas } from '../uploads/quotas.ts';
import { UserUploads } from '../uploads/user-uploads.ts';
import { CleanupScheduler } from './cleanup-scheduler.ts';
import { JobRemover } from './job-remover.ts';

export interface StorageParts {
  siteDir: string;
  store: Store;
  reader: JobReader;
  engine: Engine;
  blobStores: BlobStores;
  manifests: ManifestCache;
  disk: DiskMonitor;
  log: Logger;
  /** A reload changes it in place, so read a setting at each use. */
  config: Pick<Config, 'retention' | 'quota'>;
}

/** What keeps the store and the spool within bounds. It sweeps until `sweeper` is stopped. */
export class Storage {
  readonly quotas: Quotas;
  readonly intake: UserUploads;
  readonly remover: JobRemover;
  readonly sweeper: CleanupScheduler;

  constructor(readonly parts: StorageParts) {
    this.quotas = new Quotas(parts);
    this.intake = new UserUploads(parts, this.quotas);
    this.remover = new JobRemover(parts);
    this.sweeper = new CleanupScheduler(parts, this.remover, this.intake);
  }
}
