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
import { Fetcher, NO_ROOM } from '@intertie/files';
import type { FromWorker, Outcome, SiteId } from '@intertie/protocol';
import type { BackendOptions } from '../backend/site-backend.ts';
import { isAttemptName } from '../spool/spool-owner.ts';
import type { Assignments } from './assignments.ts';
import type { PoolSections } from './config.ts';
import type { Roster } from './roster.ts';

export interface Assigned {
  launch: Launch;
  worker: SiteId;
  /** Its assignment is on disk, so the worker may be told. */
  sent: boolean;
  killed: boolean;
  /** It was sent again on a new connection, so its worker may have lost power, and the record of its start. */
  resent?: boolean;
  /** Reported, while its files are being fetched. */
  collecting?: Outcome;
}

/** Runs tasks on the pool's workers, and brings their results to the gateway's shelves. */
export class PoolExecutor implements Executor {
  readonly #tasks = new Map<AttemptKey, Assigned>();
  /** Ended, and kept at their workers until the core has stored that. */
  readonly #ended = new Map<AttemptKey, Assigned>();
  readonly #leases = new Map<SiteId, NodeJS.Timeout>();
  readonly #fetcher: Fetcher;
  #listener: ExecutorListener | undefined;

  constructor(
    private readonly site: BackendOptions<PoolSections>,
    private readonly roster: Roster,
    private readonly assignments: Assignments,
  ) {
    const onFetched = (key: AttemptKey, problem?: string): void => {
      const outcome = this.#tasks.get(key)?.collecting;
      if (outcome) this.#end(key, problem === undefined ? outcome : this.#uncollected(key, problem));
    };
    this.#fetcher = new Fetcher(
      site.blobStores,
      site.manifests,
      { noteUse: () => undefined },
      site.fileSource,
      onFetched,
      site.log,
    );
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
    for (const key of [...assigned, ...this.site.blobStores.spooledKeys()])
      if (!kept.has(key) && isAttemptName(key)) this.forget(key);
    listener.recovered([...this.#tasks].map(([key, { worker }]) => ({ key, node: worker, elapsedMs: 0 })));
    for (const worker of new Set([...this.#tasks.values()].map((task) => task.worker))) this.onAway(worker);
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
    if (task.sent) this.roster.send(task.worker, { kind: 'stop', key });
  }

  forget(key: AttemptKey): void {
    const task = this.#ended.get(key);
    this.#ended.delete(key);
    if (task) this.roster.send(task.worker, { kind: 'release', key });
    Promise.all([this.assignments.remove(key), removeTree(this.site.blobStores.spool(key).dir)]).catch(
      (error: Error) => this.site.log.error({ error: error.message }, "a task's files could not be removed"),
    );
  }

  /** With `worker`, undefined unless the task is that worker's. */
  task(key: AttemptKey | undefined, worker?: SiteId): Assigned | undefined {
    const task = key && this.#tasks.get(key);
    return task && task.worker === (worker ?? task.worker) ? task : undefined;
  }

  tasksAt(worker: SiteId): Assigned[] {
    return [...this.#tasks.values()].filter((task) => task.worker === worker);
  }

  /** Tells a worker that has connected of every task that it should hold. It drops any others. */
  onBack(worker: SiteId): void {
    clearTimeout(this.#leases.get(worker));
    this.#leases.delete(worker);
    for (const task of this.tasksAt(worker).filter(({ sent }) => sent)) {
      task.resent = true;
      this.#send(task);
    }
    this.roster.send(worker, { kind: 'synced' });
  }

  onAway(worker: SiteId): void {
    this.onNodesChanged();
    if (!this.#listener || this.#leases.has(worker)) return;
    this.#leases.set(
      worker,
      setTimeout(() => this.giveUpOn(worker, 'its worker stopped answering'), this.site.config.pool.lease),
    );
  }

  onNodesChanged(): void {
    this.#listener?.nodesChanged(this.roster.nodes());
  }

  giveUpOn(worker: SiteId, detail: string): void {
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
      this.#end(
        key,
        bareOutcome('vanished', 'its worker may have restarted, and cannot be sure that it never started'),
      );
    else if (report.kind === 'ended') this.#collect(task, report.outcome);
    else if (report.kind === 'started') this.#listener?.started(key);
    else {
      this.#retire(task);
      this.#listener?.returned(key);
      this.forget(key);
    }
  }

  close(): void {
    this.#listener = undefined;
    this.#fetcher.stop();
    for (const timer of this.#leases.values()) clearTimeout(timer);
  }

  #send({ launch, worker, killed }: Assigned): void {
    const { key } = launch;
    try {
      // The codec leaves out the fields that a worker has no use for.
      this.roster.send(worker, { ...launch, kind: 'run', own: !launch.guest });
      if (killed) this.roster.send(worker, { kind: 'stop', key });
    } catch (error) {
      this.#end(key, bareOutcome('setup-failed', (error as Error).message));
    }
  }

  #collect(task: Assigned, outcome: Outcome): void {
    const { self, blobStores, config } = this.site;
    const { key, attempt, guest } = task.launch;
    const fileRefs = resultsOf(outcome);
    if (fileRefBytes(fileRefs) > config.limits.task_disk) {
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

  /** A guest is not to blame for the room that other guests' results take. */
  #uncollected(key: AttemptKey, problem: string): Outcome {
    if (!problem.startsWith(NO_ROOM)) return bareOutcome('bad-result', problem);
    const isAlone = this.site.blobStores.spooledKeys().every((other) => other === key);
    return isAlone ? bareOutcome('disk-limit', problem) : bareOutcome('evicted', SHORTAGES.disk);
  }

  #end(key: AttemptKey, outcome: Outcome): void {
    const task = this.#tasks.get(key);
    if (!task) return;
    this.#retire(task);
    this.#listener?.ended(key, outcome);
  }

  #retire(task: Assigned): void {
    const { key } = task.launch;
    this.#fetcher.abandon(key);
    this.#tasks.delete(key);
    this.#ended.set(key, task);
  }
}
