import { randomInt } from 'node:crypto';
import { rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SITE_FILES } from '@intertie/api';
import { Gateway, type Notice, perHour, type Settings, seededRandom } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import type { Logger } from 'pino';
import { openPoolBackend } from './backends/pool/open.ts';
import { openProcessBackend } from './backends/process/open.ts';
import type { BackendOptions, SiteBackend } from './backends/site-backend.ts';
import { openSlurmBackend } from './backends/slurm/open.ts';
import { claimSpool } from './backends/task/spool-owner.ts';
import { SystemClock } from './clock.ts';
import type { Config } from './config/schema.ts';
import { loadKey, loadToken } from './config/secrets.ts';
import { Engine } from './engine.ts';
import { createServer, listen } from './http/server.ts';
import { FileClient } from './network/file-client.ts';
import { FileServer } from './network/file-server.ts';
import { Network } from './network/network.ts';
import { createNode, siteIdOf } from './network/node.ts';
import { partnerFiles } from './network/partner-files.ts';
import { Traffic } from './network/traffic.ts';
import { Feeder } from './staging/feeder.ts';
import { Fetcher } from './staging/fetcher.ts';
import { InputCache } from './staging/input-cache.ts';
import { Manifests } from './staging/manifests.ts';
import { Shelves } from './staging/shelves.ts';
import { StdinStore } from './staging/stdin-store.ts';
import { Storage } from './storage/storage.ts';
import { JobReader } from './store/job-reader.ts';
import { Store } from './store/store.ts';

const CACHE_SWEEP_MS = 300_000;

export interface DaemonOptions {
  siteDir: string;
  config: Config;
  /** The built runner script. */
  runnerPath: string;
  log: Logger;
  /** The store has failed, and only a restart can go on. */
  onHalted(error: Error): void;
}

type Undo = () => unknown;

/** Starts a gateway, and returns what stops it. A start that fails undoes itself. */
export async function startDaemon(options: DaemonOptions): Promise<() => Promise<void>> {
  const undos: Undo[] = [];
  const stop = async (): Promise<void> => {
    for (const undo of undos.splice(0).reverse()) await undo();
  };
  try {
    await start(options, (undo) => undos.push(undo));
    return stop;
  } catch (error) {
    await stop();
    throw error;
  }
}

async function start(
  { siteDir, config, runnerPath, log, onHalted }: DaemonOptions,
  onStop: (undo: Undo) => void,
): Promise<void> {
  // First, since its lock is what makes this the site's only daemon.
  const store = await Store.open(siteDir);
  onStop(() => store.close());
  await rm(join(siteDir, SITE_FILES.url), { force: true });
  onStop(await announce(join(siteDir, SITE_FILES.pid), process.pid));

  const [key, token, stored] = [
    await loadKey(siteDir),
    await loadToken(siteDir),
    await store.loadOpenRecords(),
  ];
  const node = await createNode(key, config.network);
  const self = siteIdOf(node.peerId);
  const spoolDir = config.backend.spool ?? siteDir;
  await claimSpool(spoolDir, `site ${self}`, 'Set backend.spool in intertie.toml to a directory of its own.');
  const shelves = await Shelves.open(spoolDir);
  const manifests = new Manifests();
  const stdin = await StdinStore.open(siteDir, config.limits.task_disk);
  const traffic = new Traffic();
  const files = new FileClient(node, traffic);
  const clock = new SystemClock(() => engine.dispatch({ kind: 'wake' }));
  if (config.backend.isolation === 'none')
    log.warn('isolation is "none": tasks, guests included, run with all the rights of this account');
  const options: BackendOptions = {
    ...{ siteDir, spoolDir, config, self, shelves, manifests, clock, log },
    nameOf: (supplier) => (supplier.kind === 'user' ? supplier.name : gateway.members.nameOf(supplier.site)),
    readStdin: ({ supplier, attempt }, offset) =>
      supplier.kind === 'user'
        ? stdin.read(attempt.job, offset)
        : files.tail(supplier.site, { attempt }, 'stdin', offset),
    onUpdate: (update) => engine.dispatch({ kind: 'backend', update }),
  };
  const backend: SiteBackend = await {
    process: () => openProcessBackend(options, runnerPath),
    slurm: () => openSlurmBackend(options),
    pool: () =>
      openPoolBackend(options, {
        files,
        // The back end is opened before the core, which goes on to keep this very table.
        workers: () => [...stored.worker.values()],
        describeWorker: (id, hardware) => engine.request(({ workers }) => workers.describe(id, hardware)),
      }),
  }[config.backend.kind]();
  onStop(() => backend.close());

  const settings = settingsOf(config, self, backend.sandboxed);
  const random = seededRandom(randomInt(2 ** 32));
  const gateway: Gateway = new Gateway({
    settings,
    random,
    now: clock.now(),
    stored,
    capacity: backend.backend.capacity(),
  });
  const engine: Engine = new Engine(gateway);
  engine.notices.on('notice', (notice) => logNotice(log, notice, gateway));

  const network = new Network(node, key, config, engine, log);
  const cacheLimits = { bytesPerSite: config.guests.spool, retentionMs: config.guests.retention };
  const cache = new InputCache(shelves, manifests, cacheLimits, () => gateway.view.guestInputs());
  const fetcher = new Fetcher(
    shelves,
    manifests,
    cache,
    files,
    (key, problem) => engine.dispatch({ kind: 'fetched', key, problem }),
    log,
  );
  const reader = new JobReader(store);
  const feeder = new Feeder(engine, { reader, shelves, manifests }, log);
  engine.run({
    clock,
    store: { write: (writes, done) => void store.write(writes).then(() => done(), done) },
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
  await network.start(
    new FileServer(partnerFiles(gateway.view, shelves, stdin, backend), manifests, traffic),
    backend.pool,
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
    shelves,
    manifests,
    log,
    config: () => config,
  });
  onStop(() => storage.sweeper.stop());

  const server = createServer(
    { self, engine, reader, shelves, manifests, network, files, traffic, backend, stdin, storage, config },
    token,
    log,
  );
  onStop(() => server.close());
  const url = await listen(server, config.api.listen);
  onStop(await announce(join(siteDir, SITE_FILES.url), url));
  log.info(
    { peerId: self, addresses: network.addresses(), api: url, takesGuests: settings.takesGuests },
    'gateway ready',
  );
}

function settingsOf(
  { name, tags, network, backend, guests, reliability, limits }: Config,
  self: SiteId,
  sandboxed: boolean,
): Settings {
  return {
    self,
    name,
    tags: Object.keys(tags),
    takesGuests: guests.accept && (sandboxed || backend.isolation === 'none'),
    leaseMs: network.lease,
    advertIntervalMs: network.advert_interval,
    resultRetentionMs: guests.retention,
    guestSpoolBytes: guests.spool,
    resultBytes: limits.task_disk,
    failureRates: {
      nodePerHour: perHour(reliability.node_mtbf),
      linkPerHour: perHour(reliability.link_mtbf),
      software: reliability.software_failures,
    },
  };
}

/** Writes a file that readers see whole or not at all, and returns what removes it. */
async function announce(path: string, value: string | number): Promise<Undo> {
  await writeFile(`${path}.new`, `${value}\n`);
  await rename(`${path}.new`, path);
  return () => rm(path, { force: true });
}

function logNotice(log: Logger, notice: Notice, { members }: Gateway): void {
  if (notice.kind !== 'attempt-ended' && notice.kind !== 'guest-ended') return;
  const { cause, attempt } = notice;
  const task = { job: attempt.job, task: attempt.task, cause };
  if (notice.kind === 'attempt-ended')
    log.info({ ...task, at: members.nameOf(notice.site) }, 'attempt ended');
  else log.info({ ...task, origin: members.nameOf(notice.origin), owner: notice.owner }, 'guest ended');
}
