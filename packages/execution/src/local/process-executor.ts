import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type AttemptKey,
  bareOutcome,
  type Executor,
  type ExecutorListener,
  isFromPartner,
  type Launch,
  totalBytes,
} from '@intertie/core';
import type { Outcome } from '@intertie/protocol';
import type { Workspace } from '../attempt/attempts.ts';
import { endingOf } from '../attempt/ending.ts';
import { gpuOptions } from '../runtime/bubblewrap.ts';
import { wrapperScript } from '../scripts/command.ts';
import { type Part, uptimeMs } from '../spool/attempt-dir.ts';
import { allowedCpus, boundTo, chooseCpus } from './cpu-affinity.ts';
import type { Stop, TaskLimits } from './runner/messages.ts';
import type { RunnerClient } from './runner-client.ts';

const CANCELLED: Stop = { cause: 'cancelled', detail: '' };
/** How long a spool that fails is given to come back. */
const REREAD = { tries: 600, everyMs: 1_000 };

/** `memoryBytes` is the limit of a task that claims none, and of all guests together. */
export type Machine = Omit<TaskLimits, 'timeMs' | 'guest'> & { gpus: number };

type Listener = Pick<ExecutorListener, 'recovered' | 'started' | 'ended'>;

type Found =
  | { kind: 'unstarted' }
  | { kind: 'started'; gpus: number[]; cpus: number[]; elapsedMs: number }
  | { kind: 'unreadable'; error: unknown };

interface Task {
  launch: Launch;
  gpus: number[];
  /** Those that it is bound to, if any. */
  cpus: number[];
  stop?: Stop;
}

/** Runs tasks as processes on this machine. */
export class ProcessExecutor implements Executor {
  readonly #tasks = new Map<AttemptKey, Task>();
  #listener: Listener | undefined;

  constructor(
    private readonly machine: Machine,
    private readonly workspace: Workspace,
    private readonly runner: RunnerClient,
  ) {}

  recover(live: Launch[], uncollected: AttemptKey[], listener: Listener): void {
    this.#listener = listener;
    const started = live.flatMap((launch) => {
      const found = this.#find(launch.key);
      if (found.kind === 'unstarted') return [];
      // One whose records cannot be read may be running, so it keeps its place until they can.
      const task = this.#add(launch, [], []);
      this.#see(task, () => this.#adopt(task, found));
      return { key: launch.key, elapsedMs: found.kind === 'started' ? found.elapsedMs : 0 };
    });
    const kept = new Set([...started.map(({ key }) => key), ...uncollected]);
    for (const key of this.workspace.keys()) if (!kept.has(key)) void this.#removeStray(key);
    listener.recovered(started);
  }

  start(launch: Launch): void {
    const taken = new Set([...this.#tasks.values()].flatMap(({ gpus }) => gpus));
    const free = [...Array(this.machine.gpus).keys()].filter((gpu) => !taken.has(gpu));
    const cpusInUse = [...this.#tasks.values()].flatMap(({ cpus }) => cpus);
    const cpus = chooseCpus(launch.needs.cpus, allowedCpus(), cpusInUse);
    const task = this.#add(launch, free.slice(0, launch.needs.gpus), cpus);
    this.#see(task, async () => {
      try {
        await this.#prepare(task);
      } catch (error) {
        return this.workspace.failure(launch, 'setup-failed', error);
      }
      return task.stop ? bareOutcome(task.stop.cause, task.stop.detail) : this.#supervise(task);
    });
  }

  kill(key: AttemptKey, stop = CANCELLED): void {
    const task = this.#tasks.get(key);
    if (!task) return;
    task.stop ??= stop;
    this.runner.stop(this.workspace.dirOf(key).root, task.stop);
  }

  forget(key: AttemptKey): void {
    this.workspace.remove(key);
  }

  /** Running tasks go on, and the next daemon finds them. */
  close(): void {
    this.#listener = undefined;
    this.runner.close();
  }

  #add(launch: Launch, gpus: number[], cpus: number[]): Task {
    const task = { launch, gpus, cpus };
    this.#tasks.set(launch.key, task);
    return task;
  }

  /** Forbids the start of one that has not started. */
  #find(key: AttemptKey): Found {
    const dir = this.workspace.dirOf(key);
    try {
      if (dir.forbidStart()) return { kind: 'unstarted' };
      const nowMs = uptimeMs();
      const numbersIn = (part: Part): number[] => dir.read(part).split(',').filter(Boolean).map(Number);
      return {
        kind: 'started',
        gpus: numbersIn('gpus'),
        cpus: numbersIn('cpus'),
        elapsedMs: Math.max(0, nowMs - (dir.claim()?.uptimeMs ?? nowMs)),
      };
    } catch (error) {
      return { kind: 'unreadable', error };
    }
  }

  async #findAgain(key: AttemptKey, first: Found): Promise<Found> {
    let found = first;
    for (let tries = 0; found.kind === 'unreadable' && tries < REREAD.tries; tries++) {
      await sleep(REREAD.everyMs, undefined, { ref: false });
      if (!this.#listener) break;
      found = this.#find(key);
    }
    return found;
  }

  async #adopt(task: Task, first: Found): Promise<Outcome> {
    const found = first.kind === 'unreadable' ? await this.#findAgain(task.launch.key, first) : first;
    if (found.kind === 'unreadable') throw found.error;
    if (found.kind === 'unstarted') return bareOutcome('setup-failed', 'the site restarted before it began');
    task.gpus = found.gpus;
    task.cpus = found.cpus;
    const outcome = this.#supervise(task);
    if (task.stop) this.kill(task.launch.key);
    return outcome;
  }

  async #prepare({ launch, gpus, cpus }: Task): Promise<void> {
    const dir = this.workspace.dirOf(launch.key);
    const launcher = await this.workspace.prepare(launch, {
      gpus: { options: gpuOptions(gpus), unconfined: gpus.join() },
    });
    writeFileSync(dir.path('wrapper'), wrapperScript(dir, boundTo(cpus, launcher), launch));
    if (gpus.length > 0) writeFileSync(dir.path('gpus'), gpus.join());
    if (cpus.length > 0) writeFileSync(dir.path('cpus'), cpus.join());
  }

  /** Sees a task through to exactly one outcome. */
  #see({ launch }: Task, run: () => Promise<Outcome>): void {
    void run()
      .catch((error) => this.workspace.failure(launch, 'bad-result', error))
      .then((outcome) => {
        this.#tasks.delete(launch.key);
        this.#listener?.ended(launch.key, outcome);
      });
  }

  async #supervise({ launch }: Task): Promise<Outcome> {
    const { key } = launch;
    const dir = this.workspace.dirOf(key);
    this.workspace.feed(launch, () => this.#tasks.has(key) && this.#listener !== undefined);
    await this.runner.run(dir.root, this.#limitsOf(launch), () => this.#listener?.started(key));
    return this.workspace.harvest(launch, endingOf(launch, dir));
  }

  #limitsOf(launch?: Launch): TaskLimits {
    const { memoryBytes, diskBytes, processes } = this.machine;
    const guest =
      launch && isFromPartner(launch)
        ? {
            lentMemoryBytes: memoryBytes,
            claimsMemory: launch.needs.memoryBytes > 0,
            inputBytes: totalBytes(launch.inputs),
          }
        : undefined;
    return {
      guest,
      timeMs: launch?.timeLimitMs,
      memoryBytes: launch?.needs.memoryBytes || memoryBytes,
      diskBytes,
      inputBytes: totalBytes(launch?.inputs ?? []),
      processes,
    };
  }

  /** One that a crash left between the core's forgetting it and our removing it. */
  async #removeStray(key: AttemptKey): Promise<void> {
    const dir = this.workspace.dirOf(key);
    const first = this.#find(key);
    const { kind } = first.kind === 'unreadable' ? await this.#findAgain(key, first) : first;
    if (kind === 'unreadable') return;
    if (kind === 'started') {
      const over = this.runner.run(dir.root, this.#limitsOf(), () => undefined);
      this.runner.stop(dir.root, CANCELLED);
      await over;
    }
    this.workspace.remove(key);
  }
}
