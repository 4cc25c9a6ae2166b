import { randomInt } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile, SITE_FILES } from '@intertie/common';
import { Gateway, seededRandom } from '@intertie/core';
import type { BackendOptions, SiteBackend } from '@intertie/execution';
import { claimSpool, openBackend } from '@intertie/execution';
import {
  BlobStores,
  DiskUsageReader,
  Fetcher,
  FileServer,
  InputCache,
  ManifestCache,
  StdinStore,
} from '@intertie/files';
import type { SiteId } from '@intertie/protocol';
import type { Logger } from 'pino';
import { keepAuditBounded } from './audit/expiry.ts';
import type { Config } from './config/schema.ts';
import { ADMIN, loadKey, loadToken, proofKeyOf } from './config/secrets.ts';
import { settingsOf } from './config/settings.ts';
import { openDashboard } from './dashboard/dashboard.ts';
import { SystemClock } from './engine/clock.ts';
import { Engine } from './engine/engine.ts';
import { listen } from './http/listen.ts';
import { createServer } from './http/server.ts';
import { InputProvider } from './jobs/inputs/input-provider.ts';
import { DiskMonitor } from './monitoring/disk-monitor.ts';
import { Monitor } from './monitoring/monitor.ts';
import { logNotice } from './monitoring/notice-log.ts';
import { StoreMonitor } from './monitoring/store-monitor.ts';
import { AbuseGuard } from './network/abuse-guard.ts';
import { Channel } from './network/channel.ts';
import { Reservations } from './network/circuits.ts';
import { FileClient } from './network/file-client.ts';
import { Network } from './network/network.ts';
import { createNode, siteIdOf } from './network/node.ts';
import { partnerFiles } from './network/partner-files.ts';
import { TrafficCounters } from './network/traffic.ts';
import { Storage } from './retention/storage.ts';
import { Reloader } from './site/reload.ts';
import { JobReader } from './store/job-reader.ts';
import { Store } from './store/store.ts';

const CACHE_SWEEP_MS = 300_000;

export interface DaemonOptions {
  siteDir: string;
  config: Config;
  /** The built runner script. */
  runnerPath: string;
  log: Logger;
  /** Ends a start that waits for room on the disk. */
  signal?: AbortSignal;
  /** The store has failed for another reason than a full disk, and only a restart can go on. */
  onHalted(error: Error): void;
}

type Undo = () => unknown;

export interface Daemon {
  reloader: Reloader;
  stop(): Promise<void>;
}

/** A start that fails undoes itself. */
export async function startDaemon(options: DaemonOptions): Promise<Daemon> {
  const undos: Undo[] = [];
  const stopping = new AbortController();
  options.signal?.addEventListener('abort', () => stopping.abort());
  const stop = async (): Promise<void> => {
    // First, since the parts may wait for writes that wait for room.
    stopping.abort();
    for (const undo of undos.splice(0).reverse()) await undo();
  };
  try {
    return {
      reloader: await start({ ...options, signal: stopping.signal }, (undo) => undos.push(undo)),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Makes each part and connects it to the others. Those made before the core reach it through callbacks. */
async function start(
  { siteDir, config, runnerPath, log, signal, onHalted }: Required<DaemonOptions>,
  onStop: (undo: Undo) => void,
): Promise<Reloader> {
  // First, since its lock is what makes this the site's only daemon.
  const store = await Store.open(siteDir, {
    signal,
    onWaiting: () =>
      log.error({ dir: siteDir }, 'the disk is full, and the store waits for room. Free some space'),
  });
  onStop(() => store.close());
  await rm(join(siteDir, SITE_FILES.url), { force: true });
  onStop(await announce(join(siteDir, SITE_FILES.pid), process.pid));

  const key = await loadKey(siteDir);
  const token = await loadToken(siteDir);
  const stored = await store.loadOpenRecords();
  const reservations = new Reservations();
  const node = await createNode(key, config.network, reservations);
  const self = siteIdOf(node.peerId);
  const spoolDir = config.backend.spool ?? siteDir;
  await claimSpool(spoolDir, `site ${self}`, 'Set backend.spool in intertie.toml to a directory of its own.');
  const blobStores = await BlobStores.open(spoolDir);
  const manifests = new ManifestCache();
  const stdin = await StdinStore.open(siteDir, config.limits.task_disk);
  const traffic = new TrafficCounters();
  const abuseGuard = new AbuseGuard(node, (site) => gateway.members.get(site)?.name, log);
  const files = new FileClient(node, traffic, (site, error) => abuseGuard.reportError(site, error));
  const clock = new SystemClock(() => engine.dispatch({ kind: 'wake' }));

  const options: BackendOptions = {
    siteDir,
    spoolDir,
    config,
    self,
    blobStores,
    manifests,
    clock,
    log,
    runnerPath,
    administrator: ADMIN,
    fileSource: files,
    workers: {
      // The back end is opened before the core, which goes on to keep this very table.
      all: () => [...stored.worker.values()],
      setHardware: (id, hardware) => engine.request(({ workers }) => workers.describe(id, hardware)),
    },
    nameOf: (supplier) => (supplier.kind === 'user' ? supplier.name : gateway.members.nameOf(supplier.site)),
    readStdin: ({ supplier, attempt }, offset) =>
      supplier.kind === 'user'
        ? stdin.read(attempt.job, offset)
        : files.tail(supplier.site, { attempt }, 'stdin', offset),
    onUpdate: (update) => {
      engine.dispatch({ kind: 'backend', update });
      for (const change of update.changes) if (change.kind === 'ended') disk.onEnded(change.outcome);
    },
  };
  const backend: SiteBackend = await openBackend(config.backend.kind, options);
  onStop(() => backend.close());

  const metricsToken = await loadToken(siteDir, SITE_FILES.metricsToken);
  const settings = { ...settingsOf(config, self, backend.soleUser), proofKey: proofKeyOf(key) };
  const random = seededRandom(randomInt(2 ** 32));
  const gateway: Gateway = new Gateway({
    settings,
    random,
    now: clock.now(),
    stored,
    capacity: backend.backend.capacity(),
  });
  const engine: Engine = new Engine(gateway, store);
  engine.notices.on('notice', (notice) => logNotice(log, notice, gateway));

  const network = new Network(node, key, reservations, abuseGuard, config, engine, gateway, log);
  const cacheLimits = {
    bytesFor: (site: SiteId, sites: number) => gateway.view.cacheShareOf(site, sites),
    retentionMs: config.guests.retention,
  };
  const cache = new InputCache(blobStores, manifests, cacheLimits, () => gateway.view.guestInputs());
  blobStores.space.addReclaimer((bytes) => cache.free(bytes));
  // A directory within the spool, so that it is missed if the spool is not mounted.
  const spool = new DiskUsageReader(blobStores.incomingDir);
  const disk: DiskMonitor = new DiskMonitor({ store, spool, room: blobStores.space, cache, engine, log });
  const fetcher = new Fetcher(
    blobStores,
    manifests,
    cache,
    files,
    (key, problem) => engine.dispatch({ kind: 'fetched', key, problem }),
    log,
  );
  const reader = new JobReader(store);
  const feeder = new InputProvider(engine, { reader, blobStores, manifests }, log);
  const watch = new StoreMonitor(store);
  const monitor = new Monitor(
    {
      gateway,
      watch,
      backend,
      traffic,
      spool,
      disk,
      openJobs: stored.openProgress,
    },
    metricsToken,
  );
  onStop(
    keepAuditBounded(
      store,
      () => gateway.retention.uptimeMs,
      () => config.audit.keep,
      log,
    ),
  );
  engine.run({
    clock,
    store: {
      write: (writes, done) => void watch.write(writes).then(() => done(), done),
      readTasks: (page, done) =>
        void reader.closedTasks(page).then(done, (err) => {
          log.warn({ err, job: page.job }, "a job's ended tasks could not be read");
          done();
        }),
    },
    network,
    files: fetcher,
    backend: backend.backend,
    halted: onHalted,
  });
  onStop(() => network.stop());
  onStop(() => {
    engine.stop();
    fetcher.stop();
    feeder.stop();
    clock.wakeAt(undefined);
  });
  onStop(() => disk.stop());
  await disk.start();
  const { pool } = backend;
  await network.start(
    new FileServer(partnerFiles(gateway.view, blobStores, stdin, backend), manifests, traffic.countSent),
    pool && {
      files: pool.files,
      accept: (worker, stream) => pool.accept(worker, new Channel(stream)),
    },
  );

  const sweep = (): void =>
    void Promise.all([cache.sweep(), stdin.sweep((job) => gateway.view.isOpen(job))]).catch((err) =>
      log.error({ err }, 'unused files could not be removed'),
    );
  const sweeper = setInterval(sweep, CACHE_SWEEP_MS);
  onStop(() => clearInterval(sweeper));

  const storage = new Storage({
    siteDir,
    store,
    reader,
    engine,
    blobStores,
    manifests,
    disk,
    log,
    config,
  });
  onStop(() => storage.sweeper.stop());
  const dashboard = openDashboard(gateway.view, store);
  onStop(dashboard.close);
  const reloader = new Reloader(siteDir, config, engine, log);
  const server = createServer(
    {
      self,
      config,
      engine,
      store,
      reader,
      network,
      traffic,
      backend,
      blobStores,
      manifests,
      files,
      stdin,
      storage,
      monitor,
      reloader,
      dashboard,
    },
    token,
    log,
  );
  onStop(() => server.close());
  const url = await listen(server, config.api, log);
  onStop(await announce(join(siteDir, SITE_FILES.url), url));
  log.info(
    {
      peerId: self,
      addresses: network.addresses(),
      api: url,
      takesGuests: gateway.view.profile().takesGuests,
    },
    'gateway ready',
  );
  if (gateway.view.drain) log.warn('the site is drained, until `intertie resume`');
  return reloader;
}

/** Writes a file that commands look for while the daemon runs, and returns what removes it. */
async function announce(path: string, value: string | number): Promise<Undo> {
  await replaceFile(path, `${value}\n`);
  return () => rm(path, { force: true });
}
