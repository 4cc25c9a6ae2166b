import { removeTree } from '@intertie/common';
import {
  type AttemptKey,
  bareOutcome,
  CAUSE_FACTS,
  type Executor,
  type ExecutorListener,
  fileRefBytes,
  isEmpty,
  type Launch,
  resultsOf,
  SHORTAGES,
} from '@intertie/core';
import { Fetcher, type FileSource, NO_ROOM } from '@intertie/files';
import type { FromWorker, Outcome, SiteId } from '@intertie/protocol';
import type { TaskIo } from '../attempt/task-io.ts';
import { isAttemptName } from '../spool/spool-owner.ts';
import type { Assignments } from './assignments.ts';
import type { WorkerTable } from './worker-table.ts';

const UNSURE_OF_START = 'its worker may have restarted, and cannot be sure that it never started';

interface PoolExecutorOptions extends Omit<TaskIo, 'readStdin'> {
  fileSource: FileSource;
  /** How long a worker that is disconnected keeps its tasks. */
  leaseMs: number;
  /** The most bytes of results that are fetched for one task. */
  resultBytes: number;
}

interface AssignedTask {
  launch: Launch;
  worker: SiteId;
  /** This is true once the assignment is on disk. Only then is the task sent to the worker. */
  sent: boolean;
  killed: boolean;
  /** The task was sent again on a new connection. Its worker may have lost power, and with it the record of its start. */
  resent?: boolean;
  /** The outcome that the worker reported, while the results are being fetched. */
  collecting?: Outcome;
}

/** Runs tasks on the pool's workers, and fetches their results into the gateway's blob stores. */
export class PoolExecutor implements Executor {
  readonly #tasks = new Map<AttemptKey, AssignedTask>();
  /** Tasks that have ended. Their workers keep them until the core has stored the outcome and calls `forget`. */
  readonly #ended = new Map<AttemptKey, AssignedTask>();
  readonly #leases = new Map<SiteId, NodeJS.Timeout>();
  readonly #fetcher: Fetcher;
  #listener: ExecutorListener | undefined;

  constructor(
    private readonly options: PoolExecutorOptions,
    private readonly workers: WorkerTable,
    private readonly assignments: Assignments,
  ) {
    const onFetched = (key: AttemptKey, problem?: string): void => {
      const outcome = this.#tasks.get(key)?.collecting;
      if (outcome) this.#end(key, problem === undefined ? outcome : this.#outcomeOfFailedFetch(key, problem));
    };
    const { blobStores, manifests, fileSource, log } = options;
    // Results are not cached, so nothing needs to know of their use.
    this.#fetcher = new Fetcher(blobStores, manifests, undefined, fileSource, onFetched, log);
  }

  /** A task that was sent may have started, so it counts as running until its worker says otherwise. */
  recover(live: Launch[], uncollected: AttemptKey[], listener: ExecutorListener): void {
    this.#listener = listener;
    const assigned = this.assignments.keys();
    for (const launch of live) {
      const worker = assigned.has(launch.key) && this.assignments.workerOf(launch.key);
      if (worker) this.#tasks.set(launch.key, { launch, worker, sent: true, killed: false });
    }
    const kept = new Set([...this.#tasks.keys(), ...uncollected]);
    for (const key of [...assigned, ...this.options.blobStores.spooledKeys()])
      if (!kept.has(key) && isAttemptName(key)) this.forget(key);
    listener.recovered([...this.#tasks].map(([key, { worker }]) => ({ key, node: worker, elapsedMs: 0 })));
    for (const worker of new Set([...this.#tasks.values()].map((task) => task.worker)))
      this.onDisconnected(worker);
  }

  start(launch: Launch, node: string): void {
    const task = { launch, worker: node as SiteId, sent: false, killed: false };
    this.#tasks.set(launch.key, task);
    this.assignments.add(launch.key, task.worker).then(
      () => {
        task.sent = true;
        if (this.#tasks.get(launch.key) === task) this.#send(task);
      },
      ({ code }) =>
        this.#end(launch.key, bareOutcome('setup-failed', `the site's file system answered ${code}`)),
    );
  }

  kill(key: AttemptKey): void {
    const task = this.#tasks.get(key);
    if (!task) return;
    task.killed = true;
    if (task.sent) this.workers.send(task.worker, { kind: 'stop', key });
  }

  forget(key: AttemptKey): void {
    const task = this.#ended.get(key);
    this.#ended.delete(key);
    if (task) this.workers.send(task.worker, { kind: 'release', key });
    Promise.all([this.assignments.remove(key), removeTree(this.options.blobStores.spool(key).dir)]).catch(
      (error: Error) =>
        this.options.log.error({ error: error.message }, "a task's files could not be removed"),
    );
  }

  /** If `worker` is given, finds only a task that is assigned to that worker. */
  task(key: AttemptKey | undefined, worker?: SiteId): AssignedTask | undefined {
    const task = key && this.#tasks.get(key);
    return task && task.worker === (worker ?? task.worker) ? task : undefined;
  }

  tasksAt(worker: SiteId): AssignedTask[] {
    return [...this.#tasks.values()].filter((task) => task.worker === worker);
  }

  /** Sends a worker every task that it should hold. The worker drops any others. */
  onConnected(worker: SiteId): void {
    clearTimeout(this.#leases.get(worker));
    this.#leases.delete(worker);
    for (const task of this.tasksAt(worker).filter(({ sent }) => sent)) {
      task.resent = true;
      this.#send(task);
    }
    this.workers.send(worker, { kind: 'synced' });
  }

  onDisconnected(worker: SiteId): void {
    this.onNodesChanged();
    if (!this.#listener || this.#leases.has(worker)) return;
    const evict = (): void => this.evictTasksAt(worker, 'its worker stopped answering');
    this.#leases.set(worker, setTimeout(evict, this.options.leaseMs));
  }

  onNodesChanged(): void {
    this.#listener?.nodesChanged(this.workers.nodes());
  }

  evictTasksAt(worker: SiteId, detail: string): void {
    for (const { launch, killed } of this.tasksAt(worker))
      this.#end(launch.key, killed ? bareOutcome('cancelled') : bareOutcome('evicted', detail));
  }

  onReport(worker: SiteId, report: Extract<FromWorker, { key: AttemptKey }>): void {
    const { key } = report;
    const task = this.task(key, worker);
    if (!task) return;
    const saysUnstarted =
      report.kind === 'ended'
        ? CAUSE_FACTS[report.outcome.cause].blame === 'site-before-start'
        : report.kind !== 'started';
    if (saysUnstarted && task.resent && task.launch.atMostOnce)
      this.#end(key, bareOutcome('vanished', UNSURE_OF_START));
    else if (report.kind === 'ended') this.#collect(task, report.outcome);
    else if (report.kind === 'started') this.#listener?.started(key);
    else {
      this.#moveToEnded(task);
      this.#listener?.returned(key);
      this.forget(key);
    }
  }

  close(): void {
    this.#listener = undefined;
    this.#fetcher.stop();
    for (const timer of this.#leases.values()) clearTimeout(timer);
  }

  #send({ launch, worker, killed }: AssignedTask): void {
    const { key } = launch;
    try {
      // The codec leaves out the fields that a worker has no use for.
      this.workers.send(worker, { ...launch, kind: 'run', own: !launch.guest });
      if (killed) this.workers.send(worker, { kind: 'stop', key });
    } catch (error) {
      this.#end(key, bareOutcome('setup-failed', (error as Error).message));
    }
  }

  #collect(task: AssignedTask, outcome: Outcome): void {
    const { self, blobStores, resultBytes } = this.options;
    const { key, attempt, guest } = task.launch;
    const fileRefs = resultsOf(outcome);
    if (fileRefBytes(fileRefs) > resultBytes) {
      this.#end(key, bareOutcome('disk-limit', "its results are more than the site's limit"));
      return;
    }
    task.collecting = outcome;
    const withinPool = {
      blobStore: guest ? blobStores.spool(key, task.launch.atMostOnce) : blobStores.results(self, key),
      whose: guest ? 'guests' : 'own',
    } as const;
    if (isEmpty(fileRefs)) this.#end(key, outcome);
    else this.#fetcher.fetch({ key, attempt, fileRefs, withinPool, from: task.worker, purpose: 'results' });
  }

  /** A guest is not to blame if other guests' results have filled the disk, so it is evicted and not failed. */
  #outcomeOfFailedFetch(key: AttemptKey, problem: string): Outcome {
    if (!problem.startsWith(NO_ROOM)) return bareOutcome('bad-result', problem);
    const isAlone = this.options.blobStores.spooledKeys().every((other) => other === key);
    return isAlone ? bareOutcome('disk-limit', problem) : bareOutcome('evicted', SHORTAGES.disk);
  }

  #end(key: AttemptKey, outcome: Outcome): void {
    const task = this.#tasks.get(key);
    if (!task) return;
    this.#moveToEnded(task);
    this.#listener?.ended(key, outcome);
  }

  #moveToEnded(task: AssignedTask): void {
    const { key } = task.launch;
    this.#fetcher.abandon(key);
    this.#tasks.delete(key);
    this.#ended.set(key, task);
  }
}
