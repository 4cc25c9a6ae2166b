import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { SITE_FILES } from '@intertie/common';
import { claimSpool } from '@intertie/execution';
import { BlobStores, ManifestCache, StdinStore, TreeCache } from '@intertie/files';
import type { SiteId } from '@intertie/protocol';
import type { PrivateKey } from '@libp2p/interface';
import { peerIdFromPrivateKey } from '@libp2p/peer-id';
import { loadKey, loadToken } from '../config/secrets.ts';
import { siteIdOf } from '../network/node.ts';
import { JobReader } from '../store/job-reader.ts';
import { Store } from '../store/store.ts';
import { type Startup, writeWhileRunning } from './startup.ts';

export interface Storage {
  store: Store;
  reader: JobReader;
  key: PrivateKey;
  self: SiteId;
  tokens: { admin: string; metrics: string };
  spoolDir: string;
  blobStores: BlobStores;
  manifests: ManifestCache;
  trees: TreeCache;
  stdin: StdinStore;
}

export async function openStorage(startup: Startup): Promise<Storage> {
  const { siteDir, config, log, signal, onStop } = startup;
  // The store is opened first, because its lock is what makes this the site's only daemon.
  const store = await Store.open(siteDir, {
    signal,
    onWaiting: () =>
      log.error({ dir: siteDir }, 'the disk is full, and the store waits for room. Free some space'),
  });
  onStop(() => store.close());
  await rm(join(siteDir, SITE_FILES.url), { force: true });
  await writeWhileRunning(startup, SITE_FILES.pid, process.pid);

  const key = await loadKey(siteDir);
  const self = siteIdOf(peerIdFromPrivateKey(key));
  const tokens = {
    admin: await loadToken(siteDir),
    metrics: await loadToken(siteDir, SITE_FILES.metricsToken),
  };
  const spoolDir = config.backend.spool ?? siteDir;
  await claimSpool(spoolDir, `site ${self}`, 'Set backend.spool in intertie.toml to a directory of its own.');
  const blobStores = await BlobStores.open(spoolDir);
  const stdin = await StdinStore.open(siteDir, config.limits.task_disk);
  const [reader, manifests] = [new JobReader(store), new ManifestCache()];
  const trees = await TreeCache.open(blobStores, manifests);
  return { store, reader, key, self, tokens, spoolDir, blobStores, manifests, trees, stdin };
}
