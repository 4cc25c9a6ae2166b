import {
  type AttemptKey,
  bareOutcome,
  type FileRefs,
  inputsOfLaunch,
  type Launch,
  resultsOf,
} from '@intertie/core';
import type { BlobStore, Fetcher } from '@intertie/files';
import type { FromWorker, PoolTask, SiteId } from '@intertie/protocol';
import type { ProcessExecutor } from '../../local/process-executor.ts';

/** What a worker tells its gateway of one task: that it has started, has ended, or is returned without having started. */
export type Report = Extract<FromWorker, { key: AttemptKey }>;

interface Task {
  launch: Launch;
  isFetchingInputs?: boolean;
  /** The last report is sent again on each new connection, since a message may be lost with the old one. */
  lastReport?: Report;
  /** The gateway has no more use for the task, which is removed as soon as it has stopped. */
  isReleased?: boolean;
}

/**
 * The tasks that a worker holds, from the gateway's `run` until its `release`. This class fetches their inputs and
 * reports on them. The executor runs them, as it does at a gateway.
 */
export class WorkerTasks {
  readonly #tasks = new Map<AttemptKey, Task>();
  #hasRecovered = false;
  #isPaused = true;

  constructor(
    private readonly gateway: SiteId,
    private readonly executor: ProcessExecutor,
    private readonly fetcher: Fetcher,
    private readonly inputStore: BlobStore,
    private readonly send: (report: Report) => void,
  ) {}

  get size(): number {
    return this.#tasks.size;
  }

  /** `wanted` is every task that the gateway believes to be here. All others are released. */
  sync(wanted: PoolTask[]): void {
    if (!this.#hasRecovered) this.#recover(wanted.map((task) => this.#launchOf(task)));
    const keys = new Set(wanted.map(({ key }) => key));
    for (const key of this.#tasks.keys()) if (!keys.has(key)) this.release(key);
    for (const task of wanted) this.run(task);
  }

  run(order: PoolTask): void {
    const { key, attempt } = order;
    const known = this.#tasks.get(key);
    if (known?.lastReport) this.send(known.lastReport);
    if (known) return;
    const launch = this.#launchOf(order);
    this.#tasks.set(key, { launch, isFetchingInputs: true });
    if (this.#isPaused) this.#report({ kind: 'returned', key });
    else
      this.fetcher.fetch({
        key,
        attempt,
        from: this.gateway,
        purpose: 'inputs',
        fileRefs: inputsOfLaunch(launch),
        withinPool: { blobStore: this.inputStore, whose: order.own ? 'own' : 'guests' },
      });
  }

  onFetched(key: AttemptKey, problem: string | undefined): void {
    const task = this.#tasks.get(key);
    if (!task?.isFetchingInputs) return;
    task.isFetchingInputs = false;
    if (problem === undefined) this.executor.start(task.launch);
    else this.#report({ kind: 'ended', key, outcome: bareOutcome('staging-failed', problem) });
  }

  stop(key: AttemptKey): void {
    if (this.#tasks.get(key)?.isFetchingInputs)
      this.#report({ kind: 'ended', key, outcome: bareOutcome('cancelled') });
    else this.executor.kill(key);
  }

  release(key: AttemptKey): void {
    const task = this.#tasks.get(key);
    if (!task) return;
    task.isReleased = true;
    if (this.executor.isRunning(key)) this.executor.kill(key);
    else {
      this.#tasks.delete(key);
      this.fetcher.abandon(key);
      this.executor.forget(key);
    }
  }

  /** Given a reason, this evicts every task and hands new ones back unstarted. Without one, it ends the pause. */
  pause(reason: string | undefined): void {
    this.#isPaused = reason !== undefined;
    if (reason === undefined) return;
    for (const [key, { isFetchingInputs }] of this.#tasks) {
      if (isFetchingInputs) this.#report({ kind: 'returned', key });
      else this.executor.kill(key, { cause: 'evicted', detail: `its worker paused, since ${reason}` });
    }
  }

  resultsOf(key: AttemptKey): FileRefs | undefined {
    const report = this.#tasks.get(key)?.lastReport;
    return report?.kind === 'ended' ? resultsOf(report.outcome) : undefined;
  }

  inputsInUse(): FileRefs[] {
    return [...this.#tasks.values()].map(({ launch }) => inputsOfLaunch(launch));
  }

  /** A task that an earlier worker in this directory started is reported as it ended. The others are returned. */
  #recover(launches: Launch[]): void {
    this.#hasRecovered = true;
    for (const launch of launches)
      this.#tasks.set(launch.key, { launch, lastReport: { kind: 'returned', key: launch.key } });
    this.executor.recover(launches, [], {
      recovered: (started) => {
        for (const { key } of started) this.#report({ kind: 'started', key });
      },
      started: (key) => this.#report({ kind: 'started', key }),
      ended: (key, outcome) => this.#report({ kind: 'ended', key, outcome }),
    });
  }

  #report(report: Report): void {
    const { key } = report;
    const task = this.#tasks.get(key);
    if (!task) return;
    this.fetcher.abandon(key);
    task.isFetchingInputs = false;
    task.lastReport = report;
    if (task.isReleased && !this.executor.isRunning(key)) this.release(key);
    else this.send(report);
  }

  /** To a worker, every task is a guest from its gateway. */
  #launchOf(task: PoolTask): Launch {
    return { ...task, guest: true, expectedMs: 0, supplier: { kind: 'site', site: this.gateway } };
  }
}
