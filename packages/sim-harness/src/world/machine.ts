import {
  type AttemptKey,
  bareOutcome,
  EasyScheduler,
  type Executor,
  type ExecutorListener,
  type Launch,
  type NodeSpec,
  type Planning,
} from '@intertie/core';
import type { Outcome, Work } from '@intertie/protocol';
import type { VirtualTime } from './virtual-time.ts';

/** How a task will run and end. The gateway learns none of this before the task ends. */
export interface TaskPlan {
  /** How long the task holds its CPUs before it starts. */
  delayMs: number;
  outcome: Outcome;
  /** Orders the tasks that end in the same instant. */
  rank?: number;
  onEnd?(outcome: Outcome): void;
}

interface Task {
  sinceMs: number;
  onEnd?: TaskPlan['onEnd'];
  outcome?: Outcome;
}

/** Runs a site's tasks in virtual time. As on a real machine, they outlive the gateway. */
export class Machine implements Executor {
  /** Running tasks, and finished ones that have not been forgotten. */
  readonly tasks = new Map<AttemptKey, Task>();
  /** Unset this when the gateway dies. Ends are then kept until the next gateway recovers. */
  listener: ExecutorListener | undefined;

  constructor(
    private readonly time: VirtualTime,
    private readonly begin: (launch: Launch) => TaskPlan,
  ) {}

  recover(live: Launch[], uncollected: AttemptKey[], listener: ExecutorListener): void {
    this.listener = undefined;
    const wanted = new Set([...live.map(({ key }) => key), ...uncollected]);
    for (const [key, task] of this.tasks) {
      if (wanted.has(key)) continue;
      this.#end(key, task, bareOutcome('cancelled'));
      this.tasks.delete(key);
    }
    this.listener = listener;
    const started = live.flatMap(({ key }) => {
      const task = this.tasks.get(key);
      return task ? [{ key, elapsedMs: this.time.nowMs - task.sinceMs, outcome: task.outcome }] : [];
    });
    listener.recovered(started);
    for (const { key, outcome } of started) if (outcome) listener.ended(key, outcome);
  }

  start(launch: Launch): void {
    const { key } = launch;
    const { delayMs, outcome, rank, onEnd } = this.begin(launch);
    const task = { sinceMs: this.time.nowMs, onEnd };
    this.tasks.set(key, task);
    this.listener?.started(key);
    this.time.after(delayMs + outcome.runtimeMs, () => this.#end(key, task, outcome), rank);
  }

  kill(key: AttemptKey): void {
    const task = this.tasks.get(key);
    if (task) this.time.after(0, () => this.#end(key, task, bareOutcome('cancelled')));
  }

  forget(key: AttemptKey): void {
    this.tasks.delete(key);
  }

  /** How each task would be found after a reboot. */
  records(): Map<AttemptKey, Outcome> {
    return new Map([...this.tasks].map(([key, { outcome }]) => [key, outcome ?? bareOutcome('vanished')]));
  }

  /** Ends every task, and comes back with these records on its disk. */
  reboot(records = this.records()): void {
    this.listener = undefined;
    for (const [key, task] of this.tasks) this.#end(key, task, bareOutcome('vanished'));
    this.tasks.clear();
    for (const [key, outcome] of records) this.tasks.set(key, { sinceMs: this.time.nowMs, outcome });
  }

  #end(key: AttemptKey, task: Task, outcome: Outcome): void {
    if (task.outcome) return;
    task.outcome = outcome;
    task.onEnd?.(outcome);
    if (this.tasks.get(key) === task) this.listener?.ended(key, outcome);
  }
}

/** A simulated site is one pool of CPUs, with no other resource. */
export function nodeOf(cpus: number): NodeSpec {
  return { id: 'pool', cpus, memoryBytes: 0, gpus: 0, platform: 'simulated' };
}

/** A simulated task needs only CPUs, and its command is only a name. */
export function workOf(
  owner: string,
  program: string,
  cpus: number,
  { timeLimitMs, inputs, mounts }: Pick<Work, 'timeLimitMs' | 'inputs' | 'mounts'> = {},
): Work {
  const needs = { cpus, memoryBytes: 0, gpus: 0, tags: [] };
  return { owner, command: [program], env: [], outputs: [], needs, timeLimitMs, inputs, mounts };
}

export function schedulerOf(cpus: number, planning?: Planning): EasyScheduler {
  return new EasyScheduler([nodeOf(cpus)], undefined, planning);
}
