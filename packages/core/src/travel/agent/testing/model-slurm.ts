// A Slurm cluster of one node, in virtual time, with the habits that the agent has to cope with.

import { range, sumBy } from 'es-toolkit';
import { rangesOf } from '../../../jobs/index-set.ts';
import type { QueueEntry } from '../queue-entry.ts';

const MIN_JOB_AGE_MS = 300_000;
const DELIVERY_MS = 500;

export interface JobOptions {
  user?: string;
  script?: string;
  cpus?: number;
  runtimeMs?: number;
  limitMs?: number;
  /** How many tasks its array has, and their %N. */
  tasks?: number;
  throttle?: number;
  after?: string;
  beginAt?: number;
}

export interface ModelTask extends Required<Omit<JobOptions, 'tasks' | 'throttle' | 'after'>> {
  id: string;
  slurmId: string;
  index?: number;
  throttle?: number;
  after?: string;
  state: 'PENDING' | 'RUNNING' | 'COMPLETED' | 'CANCELLED';
  isHeld: boolean;
  isSplit: boolean;
  submittedAt: number;
  startedAt?: number;
  endedAt?: number;
  claim?: 'job' | 'agent';
}

export class ModelSlurm {
  readonly tasks: ModelTask[] = [];
  /** The CPUs that other people's jobs hold, and until when by their time limits. */
  blocked = { cpus: 0, until: 0 };
  now = 0;
  #lastId = 0;
  readonly #byId = new Map<string, ModelTask>();
  #running: ModelTask[] = [];
  #pending: ModelTask[] = [];

  constructor(readonly cpus: number) {}

  submit({ tasks, user = 'ada', ...options }: JobOptions): string {
    const slurmId = String(++this.#lastId);
    const defaults = { script: 'job.sh', cpus: 2, runtimeMs: 10_000, limitMs: 600_000, beginAt: this.now };
    const start = {
      user,
      slurmId,
      state: 'PENDING',
      isHeld: false,
      isSplit: false,
      submittedAt: this.now,
    } as const;
    for (const index of tasks ? range(1, tasks + 1) : [undefined]) {
      const task: ModelTask = {
        ...defaults,
        ...options,
        ...start,
        index,
        id: index ? `${slurmId}_${index}` : slurmId,
      };
      this.tasks.push(task);
      this.#pending.push(task);
      this.#byId.set(task.id, task);
    }
    return slurmId;
  }

  task(id: string): ModelTask {
    const task = this.#byId.get(id);
    if (!task) throw new Error(`no task ${id}`);
    return task;
  }

  cancel(task: ModelTask): void {
    if (task.endedAt === undefined) [task.state, task.endedAt] = ['CANCELLED', this.now];
  }

  /** Tasks start in order, and only a delivery is backfilled. It runs in a partition of its own. */
  advance(now: number): void {
    this.now = now;
    for (const task of this.#running) {
      const runtimeMs = task.claim === 'agent' ? DELIVERY_MS : task.runtimeMs;
      if (now >= (task.startedAt ?? 0) + runtimeMs) [task.state, task.endedAt] = ['COMPLETED', now];
    }
    this.#running = this.#running.filter(({ state }) => state === 'RUNNING');
    const busy = sumBy(this.#running, ({ cpus, claim }) => (claim === 'agent' ? 0 : cpus));
    let free = this.cpus - this.blocked.cpus - busy;
    for (const task of free > 0 ? this.#inOrder() : this.#pending.filter(({ claim }) => claim === 'agent')) {
      const isDelivery = task.claim === 'agent';
      if (task.state !== 'PENDING' || (free <= 0 && !isDelivery) || this.#obstacleOf(task, this.#running))
        continue;
      if (!isDelivery) free -= task.cpus;
      if (!isDelivery && free < 0) continue;
      Object.assign(task, { state: 'RUNNING', startedAt: now, isSplit: true, claim: task.claim ?? 'job' });
      this.#running.push(task);
    }
  }

  list(user: string): QueueEntry[] {
    const running = this.#running;
    const plans = this.#plans(running);
    const entries: QueueEntry[] = [];
    const cancelled = new Map<string, QueueEntry>();
    const unsplit = new Map<string, { entry: QueueEntry; indices: number[] }>();
    for (const task of this.tasks) {
      const isInRange = task.index !== undefined && !task.isSplit;
      if (task.user !== user || this.now > (task.endedAt ?? this.now) + MIN_JOB_AGE_MS) continue;
      if (isInRange && task.state === 'CANCELLED') {
        cancelled.set(task.slurmId, { ...this.#entryOf(task, running, undefined), tasks: undefined });
        continue;
      }
      const rest = isInRange ? unsplit.get(task.slurmId) : undefined;
      if (rest) rest.indices.push(task.index ?? 0);
      else {
        const entry = this.#entryOf(task, running, plans.get(task));
        entries.push(entry);
        if (isInRange) unsplit.set(task.slurmId, { entry, indices: [task.index ?? 0] });
      }
    }
    for (const { entry, indices } of unsplit.values()) entry.tasks = rangesOf(indices);
    // The rest of an array that was cancelled looks like a plain job.
    return [...entries, ...[...cancelled.values()].filter(({ slurmId }) => !unsplit.has(slurmId))];
  }

  #entryOf(task: ModelTask, running: ModelTask[], plannedAt: number | undefined): QueueEntry {
    const { slurmId, index, state, cpus, limitMs, startedAt, endedAt = this.now } = task;
    const obstacle = state === 'PENDING' ? this.#obstacleOf(task, running) : undefined;
    const pending =
      obstacle === 'BeginTime'
        ? 'deferred'
        : obstacle && obstacle !== 'JobArrayTaskLimit'
          ? 'blocked'
          : 'waiting';
    return {
      slurmId,
      tasks: index === undefined ? undefined : [[index, index, 1]],
      throttle: task.isSplit ? undefined : task.throttle,
      name: task.script,
      workDir: `/home/${task.user}`,
      state,
      phase: state === 'PENDING' ? pending : state === 'RUNNING' ? 'running' : 'ended',
      reason: obstacle ?? 'Resources',
      restartCount: 0,
      cpus,
      timeLimitMs: limitMs,
      ranMs: endedAt - (startedAt ?? endedAt),
      startsAt: startedAt ?? plannedAt,
      eligibleAt: task.beginAt,
      request: `${task.claim === 'agent' ? 1 : cpus} CPUs`,
    };
  }

  /** Plans by time limits, and only for the front of the queue. */
  #plans(running: ModelTask[]): Map<ModelTask, number> {
    const holders = [
      this.blocked,
      ...running.map(({ cpus, startedAt = 0, limitMs }) => ({ cpus, until: startedAt + limitMs })),
    ];
    const freeAt = holders.flatMap(({ cpus, until }) => Array<number>(cpus).fill(until));
    while (freeAt.length < this.cpus) freeAt.push(this.now);
    const plans = new Map<ModelTask, number>();
    for (const task of this.#inOrder().slice(0, 100)) {
      if (this.#obstacleOf(task, running)) continue;
      const at = Math.max(this.now, freeAt.sort((a, b) => a - b)[task.cpus - 1] ?? 0);
      freeAt.fill(at + task.limitMs, 0, task.cpus);
      plans.set(task, at);
    }
    return plans;
  }

  #obstacleOf(task: ModelTask, running: ModelTask[]): string | undefined {
    if (task.isHeld) return 'JobHeldUser';
    if (
      task.after &&
      this.tasks.some(({ slurmId, endedAt }) => slurmId === task.after && endedAt === undefined)
    )
      return 'Dependency';
    if (task.beginAt > this.now) return 'BeginTime';
    const isAtLimit =
      task.throttle && running.filter(({ slurmId }) => slurmId === task.slurmId).length >= task.throttle;
    return isAtLimit ? 'JobArrayTaskLimit' : undefined;
  }

  /** A task that has been split off goes before the rest of its array. */
  #inOrder(): ModelTask[] {
    this.#pending = this.#pending.filter(({ state }) => state === 'PENDING');
    return this.#pending.sort((a, b) =>
      a.slurmId === b.slurmId ? Number(b.isSplit) - Number(a.isSplit) : 0,
    );
  }
}
