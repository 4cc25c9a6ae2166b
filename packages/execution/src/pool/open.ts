import { NodeRatings } from '@intertie/core';
import { FileServer, type ReadableFiles } from '@intertie/files';
import { fairBackend } from '../backend/fair-backend.ts';
import type { BackendOptions, SiteBackend } from '../backend/site-backend.ts';
import { Assignments } from './assignments.ts';
import type { PoolSections } from './config.ts';
import { PoolExecutor } from './pool-executor.ts';
import { Roster } from './roster.ts';
import { attendWorker, REMOVED_REASON, refuse } from './worker-session.ts';

/** How long a failing worker is first left out. It is short, since a trial task costs a pool little. */
const FIRST_PAUSE_MS = 5_000;
const PAUSE_WATCH_MS = 1_000;

export async function openPoolBackend(site: BackendOptions<PoolSections>): Promise<SiteBackend> {
  const { workers, fileSource } = site;
  const roster = new Roster(() => workers.all());
  const executor = new PoolExecutor(site, roster, await Assignments.open(site.siteDir));
  const ratings = new NodeRatings(FIRST_PAUSE_MS);
  const nowMs = (): number => site.clock.now().monotonicMs;
  let watchedAtMs = nowMs();
  // Nothing else wakes the scheduler when a worker's pause ends.
  const pauseWatcher = setInterval(() => {
    const mayHaveEnded = ratings.settledAtMs > watchedAtMs;
    watchedAtMs = nowMs();
    if (mayHaveEnded) executor.onNodesChanged();
  }, PAUSE_WATCH_MS).unref();
  return {
    backend: fairBackend(site, roster.nodes(), executor, ratings),
    sandboxed: site.config.backend.isolation !== 'none',
    pool: {
      files: new FileServer(workersFiles(site, executor), site.manifests),
      accept: async (worker, channel) => {
        const log = site.log.child({ worker: workers.all().find(({ id }) => id === worker)?.name });
        if (roster.has(worker) && !roster.isSuspended(worker)) log.info('worker connected');
        await attendWorker({ site, roster, executor }, worker, channel).catch((error: Error) =>
          log.info({ reason: error.message }, 'worker disconnected'),
        );
        channel.abort('over');
      },
      describe: () => roster.describe((worker) => executor.tasksAt(worker).length, ratings, nowMs()),
      dismiss: (worker) => {
        const channel = roster.dismiss(worker);
        if (channel) refuse(channel, REMOVED_REASON).catch((error) => channel.abort(error));
        executor.onNodesChanged();
        executor.giveUpOn(worker, 'its worker was removed');
      },
    },
    problem: () =>
      roster.nodes().some(({ closed }) => !closed)
        ? undefined
        : 'No worker takes tasks just now. See `intertie workers`, or add one with `intertie invite --workers`.',
    readLog: async (key, stream, offset) => {
      const task = executor.task(key);
      return task
        ? (await fileSource.tail(task.worker, { attempt: task.launch.attempt, key }, stream, offset)).data
        : new Uint8Array();
    },
    close: () => {
      clearInterval(pauseWatcher);
      executor.close();
    },
  };
}

/** A worker may read the inputs and the stdin of the tasks that it has been given. */
function workersFiles({ blobStores, readStdin }: BackendOptions, executor: PoolExecutor): ReadableFiles {
  return {
    readable: (worker, { key }) => {
      const launch = executor.task(key, worker)?.launch;
      return launch
        ? [{ blobStore: blobStores.inputs(launch.supplier), fileRefs: { sets: launch.inputs, blobs: [] } }]
        : [];
    },
    tail: (worker, { key }, stream, offset) => {
      const launch = executor.task(key, worker)?.launch;
      return launch && stream === 'stdin' ? readStdin(launch, offset) : undefined;
    },
  };
}
