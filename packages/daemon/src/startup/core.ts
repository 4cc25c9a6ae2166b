import { randomInt } from 'node:crypto';
import { Gateway, type OpenRecords, seededRandom } from '@intertie/core';
import { openBackend, type SiteBackend } from '@intertie/execution';
import { DiskUsageReader, Fetcher, FileServer, InputCache, SendMeter } from '@intertie/files';
import type { SiteId } from '@intertie/protocol';
import type { Logger } from 'pino';
import { ADMIN, proofKeyOf } from '../config/secrets.ts';
import { settingsOf } from '../config/settings.ts';
import { Engine } from '../engine/engine.ts';
import { InputGatherer } from '../jobs/inputs/input-gatherer.ts';
import { InputProvider } from '../jobs/inputs/input-provider.ts';
import { InputRefresher } from '../jobs/inputs/input-refresher.ts';
import { JobOutputReader } from '../jobs/inputs/job-output-reader.ts';
import { ResultFiles } from '../jobs/results/result-files.ts';
import { DiskMonitor } from '../monitoring/disk-monitor.ts';
import { eventMetrics } from '../monitoring/event-metrics.ts';
import { Health } from '../monitoring/health.ts';
import { Metrics } from '../monitoring/metrics.ts';
import { logNotice } from '../monitoring/notice-log.ts';
import { StoreMonitor } from '../monitoring/store-monitor.ts';
import { AbuseGuard } from '../network/abuse-guard.ts';
import { Reservations } from '../network/circuits.ts';
import { FileClient } from '../network/file-client.ts';
import { GossipProtocol } from '../network/gossip.ts';
import { JoinProtocol } from '../network/joining.ts';
import { Network } from '../network/network.ts';
import { createNode } from '../network/node.ts';
import { partnerFiles } from '../network/partner-files.ts';
import { TrafficCounters } from '../network/traffic.ts';
import { keepNodesProbed } from '../site/node-probes.ts';
import type { Startup } from './startup.ts';
import type { Storage } from './storage.ts';

const CACHE_SWEEP_MS = 300_000;

/** The core, and the parts that carry out its decisions. */
export interface Core {
  gateway: Gateway;
  engine: Engine;
  backend: SiteBackend;
  network: Network;
  joining: JoinProtocol;
  fileClient: FileClient;
  traffic: TrafficCounters;
  results: ResultFiles;
  /** The records that the core was started from. */
  stored: OpenRecords;
}

/** The core needs the back end's capacity, so the back end comes first, and reaches the core through callbacks. */
export async function createCore(
  { siteDir, config, runnerPath, log, onStop }: Startup,
  storage: Storage,
): Promise<Core> {
  const { store, key, self, spoolDir, blobStores, manifests, trees, stdin } = storage;
  const stored = await store.loadOpenRecords();
  const engine = new Engine(store.database);
  const reservations = new Reservations();
  const node = await createNode(key, config.network, reservations);
  const traffic = new TrafficCounters();
  const abuseGuard = new AbuseGuard(node, (site) => gateway.members.get(site)?.name, log);
  const fileClient = new FileClient(node, traffic, (site, error) => abuseGuard.reportError(site, error));

  const backend: SiteBackend = await openBackend(config.backend.kind, {
    siteDir,
    spoolDir,
    config,
    self,
    blobStores,
    manifests,
    trees,
    clock: engine.clock,
    log,
    runnerPath,
    administrator: ADMIN,
    fileSource: fileClient,
    workers: {
      // The core updates this same Map in place, so the list stays up to date.
      all: () => [...stored.worker.values()],
      setHardware: (id, hardware) => engine.request(() => gateway.workers.describe(id, hardware)),
    },
    nameOf: (supplier) => (supplier.kind === 'user' ? supplier.name : gateway.members.nameOf(supplier.site)),
    readStdin: ({ supplier, attempt }, offset) =>
      supplier.kind === 'user'
        ? stdin.read(attempt.job, offset)
        : fileClient.tail(supplier.site, { attempt }, 'stdin', offset),
    onUpdate: (update) => {
      engine.dispatch({ kind: 'backend', update });
      for (const change of update.changes)
        if (change.kind === 'ended') blobStores.space.onEnded(change.outcome).catch(logFailedCleanup(log));
    },
  });
  onStop(() => backend.close());

  const gateway: Gateway = new Gateway({
    settings: {
      ...settingsOf(config, self, backend.soleUser),
      lacksTracer: backend.lacksTracer,
      proofKey: proofKeyOf(key),
    },
    random: seededRandom(randomInt(2 ** 32)),
    now: engine.clock.now(),
    stored,
    capacity: backend.backend.capacity(),
  });
  engine.notices.on('notice', (notice) => logNotice(log, notice, gateway.members));
  const { members, links, peerQueries, invitations, partners } = gateway;
  const gossip = new GossipProtocol(node, key, engine, abuseGuard, log);
  const joining = new JoinProtocol(node, config.name, engine, members, invitations, partners, log);
  const network = new Network(
    node,
    reservations,
    gossip,
    abuseGuard,
    config.network,
    engine,
    members,
    links,
    peerQueries,
    log,
  );
  const results = new ResultFiles(blobStores, manifests, gateway.members);
  return { gateway, engine, backend, network, joining, fileClient, traffic, results, stored };
}

export interface Monitoring {
  disk: DiskMonitor;
  health: Health;
  metrics: Metrics;
}

/** Connects the core to its ports, and opens the site to its partners. */
export async function startCore(startup: Startup, storage: Storage, core: Core): Promise<Monitoring> {
  const { config, log, onHalted, onStop } = startup;
  const { store, reader, blobStores, manifests, stdin } = storage;
  const { gateway, engine, backend, network, fileClient, traffic } = core;
  const { siteQueries, peerQueries, links, fileAccess } = gateway;
  const cache = startInputCache(startup, storage, gateway);
  onStop(keepNodesProbed(backend, config, gateway.members));
  const fetcher = new Fetcher(
    blobStores,
    manifests,
    cache,
    fileClient,
    (key, problem, missingBytes) => engine.dispatch({ kind: 'fetched', key, problem, missingBytes }),
    log,
  );
  const refresher = new InputRefresher(reader, blobStores, manifests, core.results);
  const gatherer = new InputGatherer(
    reader,
    blobStores,
    manifests,
    refresher,
    new JobOutputReader(reader, core.results),
  );
  const inputProvider = new InputProvider(engine, gateway.modular, gatherer, blobStores.pins, log);

  // This measures a directory inside the spool, so that a spool that is not mounted is noticed.
  const spoolUsage = new DiskUsageReader(blobStores.incomingDir);
  const disk = new DiskMonitor(engine, store.database, spoolUsage, cache, siteQueries, log);
  const storeMonitor = new StoreMonitor(store);
  const health = new Health(storeMonitor, backend, spoolUsage, disk, config.backend);
  const counters = eventMetrics(storeMonitor.events, core.stored.openProgress);
  const metrics = new Metrics(
    counters,
    health,
    spoolUsage,
    traffic,
    siteQueries,
    peerQueries,
    links,
    gateway.travelTotals,
  );

  engine.run(gateway, {
    store: {
      write: (writes, done) => void storeMonitor.write(writes).then(() => done(), done),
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
    inputProvider.stop();
  });
  onStop(() => disk.stop());
  await disk.start();
  const { pool } = backend;
  const meter = new SendMeter((to, bytes, ms) => engine.dispatch({ kind: 'sent', to, bytes, ms }));
  await network.start(
    core.joining,
    new FileServer(partnerFiles(fileAccess, blobStores, stdin, backend), manifests, traffic.countSent, meter),
    pool && {
      workers: gateway.workers,
      files: pool.files,
      accept: (id, channel) => pool.accept(id, channel),
    },
  );
  return { disk, health, metrics };
}

/** Creates the cache of guests' inputs, and the timer that sweeps both it and the stdin of ended jobs. */
function startInputCache(
  { config, log, onStop }: Startup,
  { blobStores, manifests, trees, stdin }: Storage,
  { fileAccess, jobQueries }: Gateway,
): InputCache {
  const limits = {
    bytesFor: (site: SiteId, sites: number) => fileAccess.cacheShareOf(site, sites),
    retentionMs: config.guests.retention,
  };
  const cache = new InputCache(blobStores, manifests, trees, limits, () => fileAccess.guestInputs());
  blobStores.space.addReclaimer((bytes) => cache.free(bytes));
  blobStores.space.addReclaimer(async (bytes) => trees.free(await blobStores.uploads(), bytes));
  const timer = setInterval(() => {
    Promise.all([cache.sweep(), stdin.sweep((job) => jobQueries.isOpen(job))]).catch(logFailedCleanup(log));
  }, CACHE_SWEEP_MS);
  onStop(() => clearInterval(timer));
  return cache;
}

function logFailedCleanup(log: Logger): (error: unknown) => void {
  return (err) => log.error({ err }, 'unused files could not be removed');
}
