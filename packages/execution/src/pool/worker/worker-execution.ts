import { BlobStores, Fetcher, FileServer, type FileSource, type ReadableFiles } from '@intertie/files';
import type { NodeClass, PoolRules, SiteId } from '@intertie/protocol';
import { ProcessExecutor } from '../../local/process-executor.ts';
import { RUNTIMES } from '../../runtime/runtimes.ts';
import { WorkerStorage, type WorkerStorageOptions } from './worker-storage.ts';
import { type Report, WorkerTasks } from './worker-tasks.ts';

/** Linux may share CPUs out between sessions first, and a task's own priority then counts only within its session. */
const LOWER_SESSION_PRIORITY = '{ echo 19 >/proc/self/autogroup; } 2>/dev/null || :';

export interface WorkerSetup extends WorkerStorageOptions {
  hardware: NodeClass;
  sandboxed: boolean;
  /** The built runner script. */
  runnerPath: string;
  /** Reads inputs and stdin from the gateway. */
  fileSource: FileSource;
}

/** The executor and the file transfer that a gateway has too, set up under the rules of one pool. */
export interface WorkerExecution {
  rules: PoolRules;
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
  const { gateway, fileSource, log } = setup;
  const storage: WorkerStorage = new WorkerStorage(setup, await BlobStores.open(setup.dir), () =>
    tasks.inputsInUse(),
  );
  const { blobStores, manifests, cache } = storage;
  const executor = await openExecutor(setup, rules, storage);
  const fetcher = new Fetcher(
    blobStores,
    manifests,
    cache,
    fileSource,
    (key, problem) => tasks.onFetched(key, problem),
    log,
  );
  const inputStore = blobStores.inputs({ kind: 'site', site: gateway });
  const tasks: WorkerTasks = new WorkerTasks(gateway, executor, fetcher, inputStore, (report) => {
    if (report.kind === 'ended') storage.onEnded(report.outcome);
    send(report);
  });
  await storage.start();
  return {
    rules,
    tasks,
    storage,
    files: new FileServer(gatewayAccess(gateway, tasks, executor, blobStores), manifests),
    close: () => {
      storage.close();
      fetcher.stop();
      executor.close();
    },
  };
}

async function openExecutor(
  { dir: spoolDir, gateway, hardware, sandboxed, runnerPath, fileSource, log }: WorkerSetup,
  { tags, network, taskDiskBytes, taskProcesses }: PoolRules,
  { blobStores, manifests }: WorkerStorage,
): Promise<ProcessExecutor> {
  return ProcessExecutor.open(
    {
      self: gateway,
      blobStores,
      manifests,
      log,
      readStdin: ({ attempt, key }, offset) => fileSource.tail(gateway, { attempt, key }, 'stdin', offset),
    },
    {
      spoolDir,
      rules: {
        tags: Object.fromEntries(tags.map(({ name, ...tag }) => [name, tag])),
        diskBytes: taskDiskBytes,
        setup: [LOWER_SESSION_PRIORITY],
      },
      runtime: await RUNTIMES[sandboxed ? 'bubblewrap' : 'none'].open({
        spoolDir,
        secretDirs: [],
        network,
        supervisor: 'runner',
      }),
      machine: { ...hardware, processes: taskProcesses },
      runnerPath,
      isWorker: true,
    },
  );
}

/** Only the gateway may read anything: the logs of its tasks, and the results of those that have ended. */
function gatewayAccess(
  gateway: SiteId,
  tasks: WorkerTasks,
  executor: ProcessExecutor,
  blobStores: BlobStores,
): ReadableFiles {
  return {
    readable: (peer, { key }) => {
      const fileRefs = key && peer === gateway ? tasks.resultsOf(key) : undefined;
      return key && fileRefs ? [{ blobStore: blobStores.spool(key), fileRefs }] : [];
    },
    tail: (peer, { key }, stream, offset) =>
      key && peer === gateway && stream !== 'stdin'
        ? executor.readLog(key, stream, offset).then((data) => ({ data }))
        : undefined,
  };
}
