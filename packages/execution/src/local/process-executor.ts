import {
  type AttemptKey,
  bareOutcome,
  type Executor,
  type ExecutorListener,
  isFromPartner,
  type Launch,
  totalBytes,
  treesOf,
} from '@intertie/core';
import type { Outcome } from '@intertie/protocol';
import { difference, range, attempt as tryCatch } from 'es-toolkit';
import pRetry from 'p-retry';
import type { Logger } from 'pino';
import type { Attempt } from '../attempt/attempt.ts';
import type { Attempts } from '../attempt/attempts.ts';
import { endingOf } from '../attempt/ending.ts';
import { wrapperScript } from '../scripts/wrapper.ts';
import { type AttemptDir, type AttemptFile, type StopReason, uptimeMs } from '../spool/attempt-dir.ts';
import { allowedCpus, boundTo, chooseCpus } from './cpu-affinity.ts';
import { FOR_WORKER, type RunSpec } from './runner/messages.ts';
import { RunnerClient } from './runner-client.ts';

const CANCELLED: StopReason = { cause: 'cancelled', detail: '' };
/** A spool that cannot be read is given ten minutes to come back. */
const SPOOL_READ_RETRY = { retries: 600, minTimeout: 1_000, factor: 1, unref: true };

interface ProcessExecutorOptions {
  /** `memoryBytes` is the limit of a task that claims none, and of all guests together. */
  machine: { gpus: number; memoryBytes: number; processes: number };
  /** The path of the runner's bundled script. */
  runnerPath: string;
  /** On somebody's desktop, tasks have the lowest priority and end with the worker. */
  isWorker?: boolean;
}

type Listener = Pick<ExecutorListener, 'recovered' | 'started' | 'ended'>;

interface Devices {
  gpus: number[];
  /** The CPUs that the task is bound to, if any. */
  cpus: number[];
}

type FoundRun = 'unstarted' | (Devices & { elapsedMs: number });

interface Task extends Devices {
  attempt: Attempt;
  stop?: StopReason;
}

/** Runs attempts as processes on this machine: it gives each its CPUs and GPUs, and has the runner start its wrapper. */
export class ProcessExecutor implements Executor {
  readonly #tasks = new Map<AttemptKey, Task>();
  readonly #runner: RunnerClient;
  #listener: Listener | undefined;

  constructor(
    private readonly attempts: Attempts,
    private readonly options: ProcessExecutorOptions,
    log: Logger,
  ) {
    this.#runner = new RunnerClient(options.runnerPath, options.isWorker ? [FOR_WORKER] : [], log);
  }

  recover(live: Launch[], uncollected: AttemptKey[], listener: Listener): void {
    this.#listener = listener;
    const started = live.flatMap((launch) => {
      const [, run] = tryCatch(() => findRun(this.attempts.dirOf(launch.key)));
      if (run === 'unstarted') return [];
      // A task whose records cannot be read may be running, so it keeps its place until they can.
      this.#runToEnd(launch, run ?? { gpus: [], cpus: [] }, (task) =>
        run ? this.#supervise(task) : this.#adoptLater(task),
      );
      return { key: launch.key, elapsedMs: run?.elapsedMs ?? 0 };
    });
    const wanted = [...this.#tasks.keys(), ...uncollected];
    for (const key of this.attempts.removeStrays(wanted)) this.#stopStray(key).catch(() => undefined);
    listener.recovered(started);
  }

  start(launch: Launch): void {
    const others = [...this.#tasks.values()];
    const [gpusInUse, cpusInUse] = [others.flatMap(({ gpus }) => gpus), others.flatMap(({ cpus }) => cpus)];
    const freeGpus = difference(range(this.options.machine.gpus), gpusInUse);
    const cpus = chooseCpus(launch.needs.cpus, allowedCpus(), cpusInUse);
    this.#runToEnd(launch, { gpus: freeGpus.slice(0, launch.needs.gpus), cpus }, (task) => this.#begin(task));
  }

  kill(key: AttemptKey, reason = CANCELLED): void {
    const task = this.#tasks.get(key);
    if (!task) return;
    task.stop ??= reason;
    this.#runner.stop(task.attempt.dir.root, task.stop);
  }

  /** True from `start` or `recover` until the task is reported as ended. */
  isRunning(key: AttemptKey): boolean {
    return this.#tasks.has(key);
  }

  /** Removes the task's files, now or as soon as it has ended. */
  forget(key: AttemptKey): void {
    this.attempts.remove(key);
  }

  /** Running tasks go on, and the next daemon finds them. */
  close(): void {
    this.#listener = undefined;
    this.attempts.close();
    this.#runner.close();
  }

  /** Tracks a task while `run` runs, and reports exactly one outcome for it. */
  #runToEnd(launch: Launch, { gpus, cpus }: Devices, run: (task: Task) => Promise<Outcome>): void {
    const attempt = this.attempts.add(launch);
    const task = { attempt, gpus, cpus };
    this.#tasks.set(launch.key, task);
    void run(task)
      .catch((error) => attempt.faultOutcome('bad-result', error))
      .then((outcome) => {
        attempt.end();
        this.#tasks.delete(launch.key);
        this.#listener?.ended(launch.key, outcome);
      });
  }

  async #begin(task: Task): Promise<Outcome> {
    const { attempt, gpus, cpus } = task;
    try {
      await attempt.prepare({
        gpus,
        files: (launcher) => ({
          wrapper: wrapperScript(attempt.dir, boundTo(cpus, launcher), attempt.launch),
          ...(gpus.length > 0 && { gpus: gpus.join() }),
          ...(cpus.length > 0 && { cpus: cpus.join() }),
        }),
      });
    } catch (error) {
      return attempt.faultOutcome('setup-failed', error);
    }
    return task.stop ? bareOutcome(task.stop.cause, task.stop.detail) : this.#supervise(task);
  }

  async #adoptLater(task: Task): Promise<Outcome> {
    const run = await this.#findRunWhenReadable(task.attempt.dir);
    if (run === 'unstarted') return bareOutcome('setup-failed', 'the site restarted before it began');
    return this.#supervise(Object.assign(task, run));
  }

  async #supervise({ attempt, stop }: Task): Promise<Outcome> {
    const { launch, dir } = attempt;
    attempt.markRunning();
    await this.#runner.run(dir.root, this.#specOf(attempt), stop, () => this.#listener?.started(launch.key));
    return attempt.collect(endingOf(launch, dir));
  }

  /** Stops a task that the core has forgotten. If its records stay unreadable, the next daemon tries again. */
  async #stopStray(key: AttemptKey): Promise<void> {
    const dir = this.attempts.dirOf(key);
    const run = await this.#findRunWhenReadable(dir);
    if (run !== 'unstarted') await this.#runner.run(dir.root, this.#specOf(), CANCELLED);
    this.attempts.remove(key);
  }

  #findRunWhenReadable(dir: AttemptDir): Promise<FoundRun> {
    return pRetry(() => findRun(dir), { ...SPOOL_READ_RETRY, signal: this.attempts.closed });
  }

  /** A task that the core has forgotten has no `Attempt`, and gets the machine's own limits. */
  #specOf(attempt?: Attempt): RunSpec {
    const { machine } = this.options;
    const launch = attempt?.launch;
    const claimedBytes = launch?.needs.memoryBytes ?? 0;
    const writableTrees = treesOf({ mounts: launch?.mounts?.filter(({ writable }) => writable) });
    return {
      timeLimitMs: launch?.timeLimitMs,
      memoryBytes: claimedBytes || machine.memoryBytes,
      diskBytes: this.attempts.options.diskBytes,
      inputBytes: totalBytes([...(launch?.inputs ?? []), ...writableTrees]),
      processes: machine.processes,
      isIsolated: attempt?.runtime.isolates ?? false,
      guest:
        launch && isFromPartner(launch)
          ? {
              lentMemoryBytes: machine.memoryBytes,
              claimsMemory: claimedBytes > 0,
              treeBytes: totalBytes(treesOf(launch)),
            }
          : undefined,
    };
  }
}

/** Reads an attempt's directory after a restart, and forbids the start of a task that has not started. */
function findRun(dir: AttemptDir): FoundRun {
  if (dir.forbidStart()) return 'unstarted';
  const nowMs = uptimeMs();
  const numbersIn = (name: AttemptFile): number[] => dir.read(name).split(',').filter(Boolean).map(Number);
  const elapsedMs = Math.max(0, nowMs - (dir.claim()?.uptimeMs ?? nowMs));
  return { gpus: numbersIn('gpus'), cpus: numbersIn('cpus'), elapsedMs };
}
