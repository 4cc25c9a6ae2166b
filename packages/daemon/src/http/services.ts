import type { SiteBackend } from '@intertie/execution';
import type { BlobStores, ManifestCache, StdinStore } from '@intertie/files';
import type { SiteId } from '@intertie/protocol';
import type { Config } from '../config/schema.ts';
import type { Dashboard } from '../dashboard/dashboard.ts';
import type { Engine } from '../engine/engine.ts';
import type { Monitor } from '../monitoring/monitor.ts';
import type { FileClient } from '../network/file-client.ts';
import type { Network } from '../network/network.ts';
import type { TrafficCounters } from '../network/traffic.ts';
import type { Storage } from '../retention/storage.ts';
import type { Reloader } from '../site/reload.ts';
import type { JobReader } from '../store/job-reader.ts';
import type { Store } from '../store/store.ts';

/** What the routes work with. */
export interface Services {
  self: SiteId;
  engine: Engine;
  reloader: Reloader;
  reader: JobReader;
  blobStores: BlobStores;
  manifests: ManifestCache;
  stdin: StdinStore;
  storage: Storage;
  config: Config;
  network: Network;
  files: FileClient;
  traffic: TrafficCounters;
  backend: SiteBackend;
  store: Store;
  monitor: Monitor;
  dashboard: Dashboard;
}
