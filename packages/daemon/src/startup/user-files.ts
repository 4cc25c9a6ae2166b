import { expireAuditRegularly } from '../audit/expiry.ts';
import type { Config } from '../config/schema.ts';
import type { DiskMonitor } from '../monitoring/disk-monitor.ts';
import { CleanupScheduler } from '../retention/cleanup-scheduler.ts';
import { GarbageCollector } from '../retention/garbage-collector.ts';
import { JobRemover } from '../retention/job-remover.ts';
import { Removals } from '../retention/removals.ts';
import { Quotas } from '../uploads/quotas.ts';
import { SystemImages } from '../uploads/system-images.ts';
import { UserTrees } from '../uploads/user-trees.ts';
import { UserUploads } from '../uploads/user-uploads.ts';
import type { Core } from './core.ts';
import type { Startup } from './startup.ts';
import type { Storage } from './storage.ts';

/** The parts that accept users' files within their quotas, and remove them again. */
export interface UserFiles {
  quotas: Quotas;
  uploads: UserUploads;
  trees: UserTrees;
  images: SystemImages;
  cleanup: CleanupScheduler;
  remover: JobRemover;
  removals: Removals;
}

export function startRetention(
  { siteDir, config, log, signal, onStop }: Startup,
  { store, reader, blobStores, manifests, trees: builtTrees }: Storage,
  { engine, gateway }: Core,
  disk: DiskMonitor,
): UserFiles {
  const { retention, users, results, fileAccess, uploads: claims } = gateway;
  const quotas = new Quotas(blobStores, builtTrees, results, users, () => config.quota);
  const uploads = new UserUploads(engine, claims, blobStores, manifests, quotas, disk);
  const trees = new UserTrees(uploads, blobStores, manifests);
  const images = new SystemImages(siteDir, config, trees, blobStores);
  const remover = new JobRemover(engine, retention, gateway.copies, store, reader);
  const collector = new GarbageCollector(
    engine,
    store,
    blobStores,
    manifests,
    builtTrees,
    fileAccess,
    claims,
    images,
    log,
  );
  const periods = (): Config['retention'] => config.retention;
  const cleanup = new CleanupScheduler(engine, retention, remover, uploads, collector, periods, log);
  void cleanup.runUntilStopped();
  onStop(() => cleanup.stop());
  const auditExpiry = expireAuditRegularly(store, retention, () => config.audit.keep, log, signal);
  onStop(() => auditExpiry);
  return {
    quotas,
    uploads,
    trees,
    images,
    cleanup,
    remover,
    removals: new Removals(reader, users, remover, uploads, cleanup),
  };
}
