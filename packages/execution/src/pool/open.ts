import { inputsOfLaunch, NodeRatings } from '@intertie/core';
import { FileServer, type ReadableFiles } from '@intertie/files';
import { fairShareBackend } from '../backend/fair-share-backend.ts';
import type { BackendOptions, SiteBackend } from '../backend/site-backend.ts';
import { Assignments } from './assignments.ts';
import type { PoolSections } from './config.ts';
import { PoolExecutor } from './pool-executor.ts';
import { WorkerSessions } from './worker-sessions.ts';
import { WorkerTable } from './worker-table.ts';

/** How long a failing worker first gets no tasks. It is short, since a trial task costs a pool little. */
const FIRST_PAUSE_MS = 5_000;
const PAUSE_CHECK_MS = 1_000;

export async function openPoolBackend(options: BackendOptions<PoolSections>): Promise<SiteBackend> {
  const { siteDir, config, workers, fileSource, clock, log } = options;
  const table = new WorkerTable(workers);
  const limits = { leaseMs: config.pool.lease, resultBytes: config.limits.task_disk };
  const executor = new PoolExecutor({ ...options, ...limits }, table, await Assignments.open(siteDir));
  const sessions = new WorkerSessions(config, workers, table, executor, log);
  const ratings = new NodeRatings(FIRST_PAUSE_MS);
  const nowMs = (): number => clock.now().monotonicMs;
  let checkedAtMs = nowMs();
  // Nothing else wakes the scheduler when a worker's pause ends.
  const pauseTimer = setInterval(() => {
    const mayHaveEnded = ratings.settledAtMs > checkedAtMs;
    checkedAtMs = nowMs();
    if (mayHaveEnded) executor.onNodesChanged();
  }, PAUSE_CHECK_MS).unref();
  return {
    backend: fairShareBackend(options, table.nodes(), executor, ratings),
    sandboxed: config.backend.isolation !== 'none',
    pool: {
      files: new FileServer(workerAccess(options, executor), options.manifests),
      accept: (worker, channel) => sessions.accept(worker, channel),
      describe: () => table.describe((worker) => executor.tasksAt(worker).length, ratings, nowMs()),
      disconnect: (worker) => sessions.disconnect(worker),
    },
    problem: () =>
      table.nodes().some(({ closed }) => !closed)
        ? undefined
        : 'No worker takes tasks just now. See `intertie workers`, or add one with `intertie invite --workers`.',
    readLog: async (key, stream, offset) => {
      const task = executor.task(key);
      return task
        ? (await fileSource.tail(task.worker, { attempt: task.launch.attempt, key }, stream, offset)).data
        : new Uint8Array();
    },
    close: () => {
      clearInterval(pauseTimer);
      executor.close();
    },
  };
}

/** A worker may read the inputs and the stdin of the tasks that it has been given. */
function workerAccess({ blobStores, readStdin }: BackendOptions, executor: PoolExecutor): ReadableFiles {
  return {
    readable: (worker, { key }) => {
      const launch = executor.task(key, worker)?.launch;
      return launch
        ? [{ blobStore: blobStores.inputs(launch.supplier), fileRefs: inputsOfLaunch(launch) }]
        : [];
    },
    tail: (worker, { key }, stream, offset) => {
      const launch = executor.task(key, worker)?.launch;
      return launch && stream === 'stdin' ? readStdin(launch, offset) : undefined;
    },
  };
}
