import type { AttemptKey } from '@intertie/core';
import {
  BlobStores,
  Fetcher,
  FileServer,
  type FileSource,
  ManifestCache,
  type ReadableFiles,
  TreeCache,
} from '@intertie/files';
import type { NodeClass, PoolRules, SiteId } from '@intertie/protocol';
import { Attempts } from '../../attempt/attempts.ts';
import type { TaskIo } from '../../attempt/task-io.ts';
import { ProcessExecutor } from '../../local/process-executor.ts';
import { WorkerStorage, type WorkerStorageOptions } from './worker-storage.ts';
import { type Report, WorkerTasks } from './worker-tasks.ts';

/** Linux may share CPUs out between sessions first, and a task's own priority then counts only within its session. */
const LOWER_SESSION_PRIORITY = '{ echo 19 >/proc/self/autogroup; } 2>/dev/null || :';

export interface WorkerSetup extends WorkerStorageOptions {
  hardware: NodeClass;
  sandboxed: boolean;
  /** The path of the runner's bundled script. */
  runnerPath: string;
  /** Reads inputs and stdin from the gateway. */
  fileSource: FileSource;
}

/** A worker's executor and file transfer, which are the same as a gateway's, set up under one pool's rules. */
export interface WorkerExecution {
  rules: PoolRules;
  /** Whether this machine can run traced tasks. */
  traces: boolean;
  tasks: WorkerTasks;
  storage: WorkerStorage;
  /** Gives the gateway the logs and results of its tasks. */
  files: FileServer;
  /** Ends the tasks that still run. */
  close(): void;
}

export async function openWorkerExecution(
  setup: WorkerSetup,
  rules: PoolRules,
  send: (report: Report) => void,
): Promise<WorkerExecution> {
  const { gateway, hardware, runnerPath, fileSource, log } = setup;
  const blobStores = await BlobStores.open(setup.dir);
  const manifests = new ManifestCache();
  const trees = await TreeCache.open(blobStores, manifests);
  const storage = new WorkerStorage(setup, blobStores, manifests, trees, () => tasks.inputsInUse());
  const { cache } = storage;
  const attempts = await openAttempts(setup, rules, storage);
  const traces = await attempts.canTrace();
  const machine = { ...hardware, processes: rules.taskProcesses };
  const executor = new ProcessExecutor(attempts, { machine, runnerPath, isWorker: true }, log);
  const onFetched = (key: AttemptKey, problem?: string): void => tasks.onFetched(key, problem);
  const fetcher = new Fetcher(blobStores, manifests, cache, fileSource, onFetched, log);
  const inputStore = blobStores.inputs({ kind: 'site', site: gateway });
  const tasks: WorkerTasks = new WorkerTasks(gateway, executor, fetcher, inputStore, (report) => {
    if (report.kind === 'ended') storage.onEnded(report.outcome);
    send(report);
  });
  await storage.start();
  return {
    rules,
    traces,
    tasks,
    storage,
    files: new FileServer(gatewayAccess(gateway, tasks, attempts, blobStores), manifests),
    close: () => {
      storage.close();
      fetcher.stop();
      executor.close();
    },
  };
}

function openAttempts(
  { dir, gateway, sandboxed, fileSource, log }: WorkerSetup,
  { tags, network, taskDiskBytes }: PoolRules,
  { blobStores, manifests, trees }: WorkerStorage,
): Promise<Attempts> {
  const readStdin: TaskIo['readStdin'] = ({ attempt, key }, offset) =>
    fileSource.tail(gateway, { attempt, key }, 'stdin', offset);
  const io = { self: gateway, blobStores, manifests, trees, readStdin, log };
  return Attempts.open(io, {
    spoolDir: dir,
    isolation: sandboxed ? 'bubblewrap' : 'none',
    supervisor: 'runner',
    secretDirs: [],
    network,
    tags: Object.fromEntries(tags.map((tag) => [tag.name, tag])),
    diskBytes: taskDiskBytes,
    setup: [LOWER_SESSION_PRIORITY],
  });
}

/** Only the gateway may read anything: the logs of its tasks, and the results of those that have ended. */
function gatewayAccess(
  gateway: SiteId,
  tasks: WorkerTasks,
  attempts: Attempts,
  blobStores: BlobStores,
): ReadableFiles {
  return {
    readable: (peer, { key }) => {
      const fileRefs = key && peer === gateway ? tasks.resultsOf(key) : undefined;
      return key && fileRefs ? [{ blobStore: blobStores.spool(key), fileRefs }] : [];
    },
    tail: (peer, { key }, stream, offset) =>
      key && peer === gateway && stream !== 'stdin'
        ? attempts.readLog(key, stream, offset).then((data) => ({ data }))
        : undefined,
  };
}
