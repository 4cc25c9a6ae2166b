import type { BlobStores, ManifestCache } from '@intertie/files';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import type { Engine } from '../engine.ts';
import type { JobReader } from '../store/job-reader.ts';
import type { Store } from '../store/store.ts';
import type { DiskGuard } from './disk-guard.ts';
import { Intake } from './intake.ts';
import { Quotas } from './quotas.ts';
import { Remover } from './remover.ts';
import { Sweeper } from './sweeper.ts';

export interface StorageParts {
  siteDir: string;
  store: Store;
  reader: JobReader;
  engine: Engine;
  blobStores: BlobStores;
  manifests: ManifestCache;
  disk: DiskGuard;
  log: Logger;
  /** A reload changes it in place, so read a setting at each use. */
  config: Pick<Config, 'retention' | 'quota'>;
}

/** What keeps the store and the spool within bounds. It sweeps until `sweeper` is stopped. */
export class Storage {
  readonly quotas: Quotas;
  readonly intake: Intake;
  readonly remover: Remover;
  readonly sweeper: Sweeper;

  constructor(readonly parts: StorageParts) {
    this.quotas = new Quotas(parts);
    this.intake = new Intake(parts, this.quotas);
    this.remover = new Remover(parts);
    this.sweeper = new Sweeper(parts, this.remover, this.intake);
  }
}
