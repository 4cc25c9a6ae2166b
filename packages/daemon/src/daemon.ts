// Makes every part of a gateway and connects it to the others. `start` is the table of contents.

import { randomInt } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceFile, SITE_FILES } from '@intertie/common';
import { Gateway, type OpenRecords, seededRandom } from '@intertie/core';
import { claimSpool, openBackend, type SiteBackend } from '@intertie/execution';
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
import type { PrivateKey } from '@libp2p/interface';
import { peerIdFromPrivateKey } from '@libp2p/peer-id';
import type { Logger } from 'pino';
import { AuditReader } from './audit/audit-reader.ts';
import { expireAuditRegularly } from './audit/expiry.ts';
import { packSite } from './backup/pack.ts';
import type { Config } from './config/schema.ts';
import { ADMIN, loadKey, loadToken, proofKeyOf } from './config/secrets.ts';
import { settingsOf } from './config/settings.ts';
import { LoadMonitor } from './dashboard/load-monitor.ts';
import { SignIn } from './dashboard/sign-in.ts';
import { TaskFinder } from './dashboard/task-finder.ts';
import { TaskReports } from './dashboard/task-reports.ts';
import { UsageTotalsReport } from './dashboard/usage-totals.ts';
import { Engine } from './engine/engine.ts';
import { EventHub } from './events/event-hub.ts';
import * as http from './http/index.ts';
import { InputGatherer } from './jobs/inputs/input-gatherer.ts';
import { InputProvider } from './jobs/inputs/input-provider.ts';
import { InputRefresher } from './jobs/inputs/input-refresher.ts';
import { JobControl } from './jobs/job-control.ts';
import { JobStatus } from './jobs/job-status.ts';
import { JobOutputs } from './jobs/results/job-outputs.ts';
import { ResultFiles } from './jobs/results/result-files.ts';
import { TaskLogs } from './jobs/results/task-logs.ts';
import { DependencyResolver } from './jobs/submit/dependencies.ts';
import { JobChecker } from './jobs/submit/job-checker.ts';
import { JobCommitter } from './jobs/submit/job-committer.ts';
import { JobEstimator } from './jobs/submit/job-estimator.ts';
import { JobSubmitter } from './jobs/submit/job-submitter.ts';
import { RerunBuilder } from './jobs/submit/rerun.ts';
import { SpecBuilder } from './jobs/submit/spec-builder.ts';
import { DiskMonitor } from './monitoring/disk-monitor.ts';
import { eventMetrics } from './monitoring/event-metrics.ts';
import { Health } from './monitoring/health.ts';
import { Metrics } from './monitoring/metrics.ts';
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
import { Membership } from './peers/membership.ts';
import { PeerDirectory } from './peers/peer-directory.ts';
import { CleanupScheduler } from './retention/cleanup-scheduler.ts';
import { GarbageCollector } from './retention/garbage-collector.ts';
import { JobRemover } from './retention/job-remover.ts';
import { Removals } from './retention/removals.ts';
import { Drain } from './site/drain.ts';
import { PoolWorkers } from './site/pool-workers.ts';
import { Reloader } from './site/reload.ts';
import { SiteStatus } from './site/site-status.ts';
import { SuspensionReview } from './site/suspensions.ts';
import { JobReader } from './store/job-reader.ts';
import { Store } from './store/store.ts';
import { Quotas } from './uploads/quotas.ts';
import { UserUploads } from './uploads/user-uploads.ts';
import { UserAccounts } from './users/accounts.ts';
import { TokenVerifier } from './users/caller.ts';

const CACHE_SWEEP_MS = 300_000;

export interface DaemonOptions {
  siteDir: string;
  /** A reload changes this object in place. */
  config: Config;
  /** The path of the built runner script. */
  runnerPath: string;
  log: Logger;
  /** Aborts a start that is waiting for disk space. */
  signal?: AbortSignal;
  /** Called when the store has failed for another reason than a full disk. The daemon must then be restarted. */
  onHalted(error: Error): void;
}

export interface Daemon {
  reloader: Reloader;
  stop(): Promise<void>;
}

/** If the start fails, whatever it had already started is stopped again. */
export async function startDaemon(options: DaemonOptions): Promise<Daemon> {
  const stopSteps: (() => unknown)[] = [];
  const stopping = new AbortController();
  options.signal?.addEventListener('abort', () => stopping.abort());
  const stop = async (): Promise<void> => {
    // The signal goes first, because a step may wait for a write that is waiting for disk space.
    stopping.abort();
    for (const step of stopSteps.splice(0).reverse()) await step();
  };
  try {
    const reloader = await start({
      ...options,
      signal: stopping.signal,
      onStop: (step) => stopSteps.push(step),
    });
    return { reloader, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

interface Startup extends Required<DaemonOptions> {
  /** Registers a step of the shutdown. The steps run in reverse order. */
  onStop(step: () => unknown): void;
}

async function start(startup: Startup): Promise<Reloader> {
  const { siteDir, config, log } = startup;
  const storage = await openStorage(startup);
  const core = await createCore(startup, storage);
  const monitoring = await startCore(startup, storage, core);
  const userFiles = startRetention(startup, storage, core, monitoring.disk);
  const { administration, users, siteQueries, sharing } = core.gateway;
  const reloader = new Reloader(siteDir, config, core.engine, administration, users, log);
  const api = await serveApi(startup, storage, core, monitoring, userFiles, reloader);

  const { takesGuests } = siteQueries.profile();
  log.info({ peerId: storage.self, addresses: core.network.addresses(), api, takesGuests }, 'gateway ready');
  if (sharing.drain) log.warn('the site is drained, until `intertie resume`');
  return reloader;
}

/** The site's records, secrets and files. */
interface Storage {
  store: Store;
  reader: JobReader;
  key: PrivateKey;
  self: SiteId;
  tokens: { admin: string; metrics: string };
  spoolDir: string;
  blobStores: BlobStores;
  manifests: ManifestCache;
  stdin: StdinStore;
}

async function openStorage(startup: Startup): Promise<Storage> {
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
  return { store, reader, key, self, tokens, spoolDir, blobStores, manifests, stdin };
}

/** The core, and the parts that carry out its decisions. */
interface Core {
  gateway: Gateway;
  engine: Engine;
  backend: SiteBackend;
  network: Network;
  fileClient: FileClient;
  traffic: TrafficCounters;
  results: ResultFiles;
  /** The records that the core was started from. */
  stored: OpenRecords;
}

/** The core needs the back end's capacity, so the back end comes first, and reaches the core through callbacks. */
async function createCore(
  { siteDir, config, runnerPath, log, onStop }: Startup,
  storage: Storage,
): Promise<Core> {
  const { store, key, self, spoolDir, blobStores, manifests, stdin } = storage;
  const stored = await store.loadOpenRecords();
  const engine = new Engine(store);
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
    clock: engine.clock,
    log,
    runnerPath,
    administrator: ADMIN,
    fileSource: fileClient,
    workers: {
      // The core goes on to use this very table, so it stays up to date.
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
    settings: { ...settingsOf(config, self, backend.soleUser), proofKey: proofKeyOf(key) },
    random: seededRandom(randomInt(2 ** 32)),
    now: engine.clock.now(),
    stored,
    capacity: backend.backend.capacity(),
  });
  engine.notices.on('notice', (notice) => logNotice(log, notice, gateway.members));
  const network = new Network(node, key, reservations, abuseGuard, config, engine, gateway, log);
  const results = new ResultFiles(blobStores, manifests, gateway.members);
  return { gateway, engine, backend, network, fileClient, traffic, results, stored };
}

interface Monitoring {
  disk: DiskMonitor;
  health: Health;
  metrics: Metrics;
}

/** Connects the core to its ports, and opens the site to its partners. */
async function startCore(startup: Startup, storage: Storage, core: Core): Promise<Monitoring> {
  const { log, onHalted, onStop } = startup;
  const { store, reader, blobStores, manifests, stdin } = storage;
  const { gateway, engine, backend, network, fileClient, traffic } = core;
  const { siteQueries, peerQueries, links, fileAccess } = gateway;
  const cache = startInputCache(startup, storage, gateway);
  const fetcher = new Fetcher(
    blobStores,
    manifests,
    cache,
    fileClient,
    (key, problem) => engine.dispatch({ kind: 'fetched', key, problem }),
    log,
  );
  const refresher = new InputRefresher(reader, blobStores, manifests, core.results);
  const gatherer = new InputGatherer(reader, blobStores, manifests, refresher);
  const inputProvider = new InputProvider(engine, gateway.modular, gatherer, blobStores.pins, log);

  // This measures a directory inside the spool, so that a spool that is not mounted is noticed.
  const spoolUsage = new DiskUsageReader(blobStores.incomingDir);
  const disk = new DiskMonitor(engine, store, spoolUsage, cache, siteQueries, log);
  const storeMonitor = new StoreMonitor(store);
  const health = new Health(storeMonitor, backend, spoolUsage, disk);
  const counters = eventMetrics(storeMonitor.events, core.stored.openProgress);
  const metrics = new Metrics(counters, health, spoolUsage, traffic, siteQueries, peerQueries, links);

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
  await network.start(
    new FileServer(partnerFiles(fileAccess, blobStores, stdin, backend), manifests, traffic.countSent),
    pool && { files: pool.files, accept: (worker, stream) => pool.accept(worker, new Channel(stream)) },
  );
  return { disk, health, metrics };
}

/** The cache of guests' inputs. The stdin of ended jobs is swept on the same timer. */
function startInputCache(
  { config, log, onStop }: Startup,
  { blobStores, manifests, stdin }: Storage,
  { fileAccess, jobQueries }: Gateway,
): InputCache {
  const limits = {
    bytesFor: (site: SiteId, sites: number) => fileAccess.cacheShareOf(site, sites),
    retentionMs: config.guests.retention,
  };
  const cache = new InputCache(blobStores, manifests, limits, () => fileAccess.guestInputs());
  blobStores.space.addReclaimer((bytes) => cache.free(bytes));
  const timer = setInterval(() => {
    Promise.all([cache.sweep(), stdin.sweep((job) => jobQueries.isOpen(job))]).catch(logFailedCleanup(log));
  }, CACHE_SWEEP_MS);
  onStop(() => clearInterval(timer));
  return cache;
}

/** The parts that accept users' files within their quotas, and remove them again. */
interface UserFiles {
  quotas: Quotas;
  uploads: UserUploads;
  remover: JobRemover;
  removals: Removals;
}

function startRetention(
  { config, log, signal, onStop }: Startup,
  { store, reader, blobStores, manifests }: Storage,
  { engine, gateway }: Core,
  disk: DiskMonitor,
): UserFiles {
  const { retention, users, results, fileAccess, uploads: claims } = gateway;
  const quotas = new Quotas(blobStores, results, users, () => config.quota);
  const uploads = new UserUploads(engine, claims, blobStores, quotas, disk);
  const remover = new JobRemover(engine, retention, store, reader);
  const collector = new GarbageCollector(engine, store, blobStores, manifests, fileAccess, claims, log);
  const periods = (): Config['retention'] => config.retention;
  const cleanup = new CleanupScheduler(engine, retention, remover, uploads, collector, periods, log);
  void cleanup.runUntilStopped();
  onStop(() => cleanup.stop());
  const auditExpiry = expireAuditRegularly(store, retention, () => config.audit.keep, log, signal);
  onStop(() => auditExpiry);
  return { quotas, uploads, remover, removals: new Removals(reader, users, remover, uploads, cleanup) };
}

/** Returns the URL for commands on this machine. */
async function serveApi(
  startup: Startup,
  storage: Storage,
  core: Core,
  { disk, health, metrics }: Monitoring,
  userFiles: UserFiles,
  reloader: Reloader,
): Promise<string> {
  const { siteDir, config, log, onStop } = startup;
  const { store, reader, self, tokens, blobStores, manifests } = storage;
  const { engine, gateway, backend, network, traffic } = core;
  const { members, users, sharing, siteQueries, partners, invitations } = gateway;
  const specs = new SpecBuilder(self, members, siteQueries, sharing);
  const jobs = new JobStatus(engine, reader, gateway.jobQueries, sharing, members);
  const peers = new PeerDirectory(engine, gateway.peerQueries, members, gateway.links, network, traffic);
  const site = new SiteStatus(
    self,
    config.backend,
    blobStores.incomingDir,
    backend,
    network,
    disk,
    specs,
    siteQueries,
    sharing,
    members,
    gateway.rollbacks,
  );
  const membership = new Membership(engine, partners, invitations, network.joining, peers, !!backend.pool);
  const taskReports = new TaskReports(reader, new TaskFinder(store), members);
  const audit = new AuditReader(store, () => engine.read(() => siteQueries.underWay()), config.name);
  const signIn = new SignIn();
  const load = new LoadMonitor(siteQueries);
  onStop(() => load.stop());

  const addV1Routes = async (routes: http.Routes): Promise<void> => {
    http.siteRoutes(routes, site, reloader, new Drain(engine, gateway.administration, siteQueries, sharing));
    http.peerRoutes(routes, peers, membership);
    http.userRoutes(routes, new UserAccounts(engine, users, reader));
    http.workerRoutes(routes, new PoolWorkers(engine, gateway.workers, backend.pool));
    http.suspensionRoutes(routes, new SuspensionReview(engine, gateway.suspensions));
    addJobRoutes(routes, storage, core, userFiles, specs, jobs);
    http.storageRoutes(routes, userFiles.quotas, userFiles.removals, (withFiles) =>
      packSite({ siteDir, config, store, blobStores, manifests }, withFiles),
    );
    http.auditRoutes(routes, audit);
    http.signInRoutes(routes, signIn);
    http.dashboardRoutes(routes, load, new UsageTotalsReport(store, members), taskReports);
    http.eventRoutes(routes, new EventHub(engine.notices, reader, jobs, peers, log));
    http.openapiRoutes(routes);
  };
  const server = http.createServer(log);
  http.requireAuthentication(server, new TokenVerifier(tokens.admin, users), signIn, engine.notices);
  server.register(addV1Routes, { prefix: '/v1' });
  server.register(async (routes) => http.monitoringRoutes(routes, health, metrics, tokens.metrics));
  http.pageRoutes(server);
  onStop(() => server.close());
  const url = await http.listen(server, config.api, log);
  await writeWhileRunning(startup, SITE_FILES.url, url);
  return url;
}

function addJobRoutes(
  routes: http.Routes,
  { self, reader, blobStores, stdin }: Storage,
  { engine, gateway, backend, fileClient, results }: Core,
  { uploads, remover }: UserFiles,
  specs: SpecBuilder,
  status: JobStatus,
): void {
  const { jobQueries, members, modular, fileAccess } = gateway;
  const dependencies = new DependencyResolver(reader, gateway.users);
  const checker = new JobChecker(specs, dependencies, gateway.validator, modular);
  const estimator = new JobEstimator(engine, checker, jobQueries, modular, members);
  const committer = new JobCommitter(engine, gateway, gateway.idempotencyKeys, jobQueries, dependencies);
  const reruns = new RerunBuilder(reader, jobQueries, blobStores, uploads);
  const submitter = new JobSubmitter(checker, uploads, reruns, committer, status);
  const logs = new TaskLogs(self, reader, results, backend, fileClient, jobQueries, fileAccess, members);

  http.requireJobOwner(routes, reader, committer);
  http.submitRoutes(routes, checker, estimator, submitter);
  http.rerunRoute(routes, submitter, committer, remover);
  http.jobRoutes(routes, status, new JobControl(engine, reader, gateway, jobQueries, status, stdin));
  http.uploadRoutes(routes, uploads);
  http.resultRoutes(routes, new JobOutputs(reader, results, blobStores), logs, remover);
}

/** Writes a file by which commands find the running daemon, and removes it when the daemon stops. */
async function writeWhileRunning(
  { siteDir, onStop }: Startup,
  name: string,
  value: string | number,
): Promise<void> {
  await replaceFile(join(siteDir, name), `${value}\n`);
  onStop(() => rm(join(siteDir, name), { force: true }));
}

function logFailedCleanup(log: Logger): (error: unknown) => void {
  return (err) => log.error({ err }, 'unused files could not be removed');
}
