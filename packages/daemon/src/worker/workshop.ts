import { existsSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { DAY_MS, diskLevelOf } from '@intertie/core';
import type { Surroundings } from '@intertie/execution';
import { ProcessExecutor, RUNTIMES } from '@intertie/execution';
import {
  BlobStores,
  Fetcher,
  FileServer,
  InputCache,
  ManifestCache,
  type ReadableFiles,
  spaceOf,
} from '@intertie/files';
import type { FromWorker, NodeClass, PoolRules, SiteId } from '@intertie/protocol';
import type { Logger } from 'pino';
import { FileClient } from '../network/file-client.ts';
import type { Node } from '../network/node.ts';
import { TrafficCounters } from '../network/traffic.ts';
import { TaskList } from './task-list.ts';

const CACHE = { retentionMs: 7 * DAY_MS, sweepMs: 300_000 };
const DISK_CHECK_MS = 1_000;
/** Where the kernel shares CPUs out by session, a task's own priority counts only within its session. */
const YIELD_AS_A_SESSION = '{ echo 19 >/proc/self/autogroup; } 2>/dev/null || :';

export interface Premises {
  dir: string;
  gateway: SiteId;
  node: Node;
  hardware: NodeClass;
  sandboxed: boolean;
  cacheBytes: number;
  runnerPath: string;
  log: Logger;
  tell(message: FromWorker): void;
}

/** A gateway's own runner, sandbox and staging, put together under the rules of a pool. */
export interface Workshop {
  tasks: TaskList;
  files: FileServer;
  /** Those of the site's tags whose paths this machine has. */
  tags(): string[];
  hasFullDisk(): boolean;
  /** Tasks that still run are ended. */
  close(): void;
}

export async function openWorkshop(premises: Premises, rules: PoolRules): Promise<Workshop> {
  const { dir, gateway, node, hardware, runnerPath, log, tell } = premises;
  const [blobStores, manifests, traffic] = [
    await BlobStores.open(dir),
    new ManifestCache(),
    new TrafficCounters(),
  ];
  const client = new FileClient(node, traffic);
  const surroundings: Surroundings = {
    self: gateway,
    blobStores,
    manifests,
    log,
    readStdin: ({ attempt, key }, offset) => client.tail(gateway, { attempt, key }, 'stdin', offset),
  };
  const { taskDiskBytes: diskBytes, taskProcesses: processes } = rules;
  const tags = Object.fromEntries(rules.tags.map(({ name, ...tag }) => [name, tag]));
  const runtime = await RUNTIMES[premises.sandboxed ? 'bubblewrap' : 'none'].open({
    spoolDir: dir,
    secretDirs: [],
    network: rules.network,
    supervisor: 'runner',
  });
  const executor = await ProcessExecutor.open(surroundings, {
    spoolDir: dir,
    rules: { tags, diskBytes, setup: [YIELD_AS_A_SESSION] },
    runtime,
    machine: { ...hardware, processes },
    runnerPath,
    isWorker: true,
  });

  const cache = new InputCache(blobStores, manifests, { ...CACHE, bytesFor: () => premises.cacheBytes }, () =>
    tasks.inputsInUse().map((fileRefs) => ({ origin: gateway, fileRefs })),
  );
  blobStores.space.addReclaimer((bytes) => cache.free(bytes));
  const fetcher = new Fetcher(
    blobStores,
    manifests,
    cache,
    client,
    (key, problem) => tasks.onFetched(key, problem),
    log,
  );
  const tasks: TaskList = new TaskList({
    gateway,
    executor,
    fetcher,
    tell: (message) => {
      if (message.kind === 'ended') blobStores.space.onEnded(message.outcome).catch(sweepFailed);
      tell(message);
    },
    blobStore: blobStores.inputs({ kind: 'site', site: gateway }),
  });
  const sweepFailed = (err: Error): void => log.error({ err }, 'the input cache could not be swept');
  const sweeper = setInterval(() => void cache.sweep().catch(sweepFailed), CACHE.sweepMs);
  let hasFullDisk = false;
  const checkDisk = async (): Promise<void> => {
    const space = spaceOf(await statfs(dir));
    hasFullDisk = diskLevelOf(space) === 'full';
    await cache.fit(space, await cache.bytes());
  };
  await checkDisk();
  const diskWatcher = setInterval(() => void checkDisk().catch(sweepFailed), DISK_CHECK_MS);

  const authority: ReadableFiles = {
    readable: (peer, { key }) => {
      const fileRefs = key && peer === gateway ? tasks.resultsOf(key) : undefined;
      return key && fileRefs ? [{ blobStore: blobStores.spool(key), fileRefs }] : [];
    },
    tail: (peer, { key }, stream, offset) =>
      key && peer === gateway && stream !== 'stdin'
        ? executor.readLog(key, stream, offset).then((data) => ({ data }))
        : undefined,
  };
  return {
    tasks,
    files: new FileServer(authority, manifests),
    tags: () => rules.tags.filter(({ paths }) => paths.every(existsSync)).map(({ name }) => name),
    hasFullDisk: () => hasFullDisk,
    close: () => {
      clearInterval(sweeper);
      clearInterval(diskWatcher);
      fetcher.stop();
      executor.close();
    },
  };
}
