import { type AttemptKey, bareOutcome, type FileRefs, type Launch, resultsOf } from '@intertie/core';
import type { ProcessExecutor } from '@intertie/execution';
import type { BlobStore, Fetcher } from '@intertie/files';
import type { FromWorker, Outcome, PoolTask, SiteId } from '@intertie/protocol';

type State = { kind: 'fetching' | 'starting' | 'started' | 'returned' } | { kind: 'ended'; outcome: Outcome };

interface Task {
  launch: Launch;
  state: State;
  released?: boolean;
}

export interface Equipment {
  gateway: SiteId;
  executor: ProcessExecutor;
  fetcher: Pick<Fetcher, 'fetch' | 'abandon'>;
  /** Where inputs are cached. */
  blobStore: BlobStore;
  /** May lose the message. All is told again on the next connection. */
  tell(message: FromWorker): void;
}

/** The tasks that a worker has been given, from the order until the release. */
export class TaskList {
  readonly #tasks = new Map<AttemptKey, Task>();
  #recovered = false;
  #paused = true;

  constructor(private readonly equipment: Equipment) {}

  /** `wanted` is all that the gateway believes to be here. */
  sync(wanted: PoolTask[]): void {
    if (!this.#recovered) this.#recover(wanted.map((task) => this.#launchOf(task)));
    const keys = new Set(wanted.map(({ key }) => key));
    for (const key of this.#tasks.keys()) if (!keys.has(key)) this.release(key);
    for (const task of wanted) this.run(task);
  }

  run(order: PoolTask): void {
    const known = this.#tasks.get(order.key);
    if (known) {
      this.#report(known);
      return;
    }
    const { gateway, fetcher, blobStore } = this.equipment;
    const task: Task = { launch: this.#launchOf(order), state: { kind: 'fetching' } };
    const { key, attempt, inputs } = order;
    this.#tasks.set(key, task);
    if (this.#paused) this.#advance(task, { kind: 'returned' });
    else
      fetcher.fetch({
        key,
        attempt,
        from: gateway,
        purpose: 'inputs',
        fileRefs: { sets: inputs, blobs: [] },
        withinPool: { blobStore, whose: order.own ? 'own' : 'guests' },
      });
  }

  onFetched(key: AttemptKey, problem: string | undefined): void {
    const task = this.#tasks.get(key);
    if (task?.state.kind !== 'fetching') return;
    if (problem !== undefined)
      this.#advance(task, { kind: 'ended', outcome: bareOutcome('staging-failed', problem) });
    else {
      task.state = { kind: 'starting' };
      this.equipment.executor.start(task.launch);
    }
  }

  stop(key: AttemptKey): void {
    const task = this.#tasks.get(key);
    if (task?.state.kind === 'fetching')
      this.#advance(task, { kind: 'ended', outcome: bareOutcome('cancelled') });
    else this.equipment.executor.kill(key);
  }

  release(key: AttemptKey): void {
    const task = this.#tasks.get(key);
    if (!task) return;
    task.released = true;
    if (isRunning(task)) this.stop(key);
    else {
      this.#tasks.delete(key);
      this.equipment.fetcher.abandon(key);
      this.equipment.executor.forget(key);
    }
  }

  /** With a reason, evicts every task, and takes none until it is called without one. */
  pause(reason: string | undefined): void {
    this.#paused = reason !== undefined;
    if (reason === undefined) return;
    for (const [key, task] of this.#tasks) {
      if (task.state.kind === 'fetching') this.#advance(task, { kind: 'returned' });
      else
        this.equipment.executor.kill(key, { cause: 'evicted', detail: `its worker paused, since ${reason}` });
    }
  }

  get size(): number {
    return this.#tasks.size;
  }

  resultsOf(key: AttemptKey): FileRefs | undefined {
    const state = this.#tasks.get(key)?.state;
    return state?.kind === 'ended' ? resultsOf(state.outcome) : undefined;
  }

  inputsInUse(): FileRefs[] {
    return [...this.#tasks.values()].map(({ launch }) => ({ sets: launch.inputs, blobs: [] }));
  }

  /** What an earlier worker in this directory finished still counts. The rest goes back. */
  #recover(launches: Launch[]): void {
    this.#recovered = true;
    for (const launch of launches) this.#tasks.set(launch.key, { launch, state: { kind: 'returned' } });
    const advance = (key: AttemptKey, state: State): void => {
      const task = this.#tasks.get(key);
      if (task) this.#advance(task, state);
    };
    this.equipment.executor.recover(launches, [], {
      recovered: (started) => {
        for (const { key } of started) advance(key, { kind: 'started' });
      },
      started: (key) => advance(key, { kind: 'started' }),
      ended: (key, outcome) => advance(key, { kind: 'ended', outcome }),
    });
  }

  #advance(task: Task, state: State): void {
    const { key } = task.launch;
    this.equipment.fetcher.abandon(key);
    task.state = state;
    if (task.released && !isRunning(task)) this.release(key);
    else this.#report(task);
  }

  #report({ launch: { key }, state }: Task): void {
    if (state.kind === 'ended') this.equipment.tell({ ...state, key });
    else if (state.kind === 'started' || state.kind === 'returned')
      this.equipment.tell({ kind: state.kind, key });
  }

  /** To a worker, every task is a guest from its gateway. */
  #launchOf(task: PoolTask): Launch {
    return { ...task, guest: true, expectedMs: 0, supplier: { kind: 'site', site: this.equipment.gateway } };
  }
}

function isRunning({ state }: Task): boolean {
  return state.kind === 'starting' || state.kind === 'started';
}
