import {
  type AttemptKey,
  bareOutcome,
  type Executor,
  type ExecutorListener,
  type Launch,
} from '@intertie/core';
import type { Outcome, SiteId } from '@intertie/protocol';
import type { Logger } from 'pino';
import type { Config } from '../../config/schema.ts';
import { removeTree } from '../../staging/disk.ts';
import type { Manifests } from '../../staging/manifests.ts';
import type { Shelves } from '../../staging/shelves.ts';
import { uptimeMs } from './attempt-dir.ts';
import { Inputs } from './inputs.ts';
import { gatherResults } from './results.ts';
import type { TaskLimits } from './runner/messages.ts';
import type { RunnerClient } from './runner-client.ts';
import type { Workspace } from './workspace.ts';

export interface Surroundings {
  self: SiteId;
  config: Pick<Config, 'resources' | 'limits'>;
  shelves: Shelves;
  manifests: Manifests;
  log: Logger;
}

interface Task {
  launch: Launch;
  gpus: number[];
  killed: boolean;
}

/** Runs tasks as processes on this machine. */
export class ProcessExecutor implements Executor {
  readonly #tasks = new Map<AttemptKey, Task>();
  #listener: ExecutorListener | undefined;

  constructor(
    private readonly site: Surroundings,
    private readonly workspace: Workspace,
    private readonly runner: RunnerClient,
  ) {}

  recover(live: Launch[], uncollected: AttemptKey[], listener: ExecutorListener): void {
    this.#listener = listener;
    const started = live.filter(({ key }) => !this.workspace.dirOf(key).forbidStart());
    const kept = new Set([...started.map(({ key }) => key), ...uncollected]);
    const nowMs = uptimeMs();
    const elapsed = started.map((launch) => {
      const dir = this.workspace.dirOf(launch.key);
      const task = this.#add(launch, dir.read('gpus').split(',').filter(Boolean).map(Number));
      this.#see(task, () => this.#supervise(task));
      return { key: launch.key, elapsedMs: Math.max(0, nowMs - (dir.claim()?.uptimeMs ?? nowMs)) };
    });
    const found = new Set([...this.workspace.keys(), ...this.site.shelves.spooledKeys()]);
    for (const key of found) if (!kept.has(key)) this.#inBackground(this.#removeStray(key));
    listener.recovered(elapsed);
  }

  start(launch: Launch): void {
    const taken = new Set([...this.#tasks.values()].flatMap(({ gpus }) => gpus));
    const free = [...Array(this.site.config.resources.gpus).keys()].filter((gpu) => !taken.has(gpu));
    const task = this.#add(launch, free.slice(0, launch.needs.gpus));
    this.#see(task, async () => {
      try {
        await this.workspace.prepare(launch, await this.#inputsOf(launch), task.gpus);
      } catch (error) {
        return this.#siteFailure(task, 'setup-failed', error);
      }
      return task.killed ? bareOutcome('cancelled') : this.#supervise(task);
    });
  }

  kill(key: AttemptKey): void {
    const task = this.#tasks.get(key);
    if (!task) return;
    task.killed = true;
    this.runner.cancel(this.workspace.dirOf(key).root);
  }

  forget(key: AttemptKey): void {
    this.#inBackground(this.#remove(key));
  }

  /** Running tasks go on, and the next daemon finds them. */
  close(): void {
    this.#listener = undefined;
    this.runner.close();
  }

  #add(launch: Launch, gpus: number[]): Task {
    const task = { launch, gpus, killed: false };
    this.#tasks.set(launch.key, task);
    return task;
  }

  /** Sees a task through to exactly one outcome. */
  #see(task: Task, run: () => Promise<Outcome>): void {
    const { key } = task.launch;
    void run()
      .catch((error) => this.#siteFailure(task, 'bad-result', error))
      .then((outcome) => {
        this.#tasks.delete(key);
        this.#listener?.ended(key, outcome);
      });
  }

  async #supervise({ launch }: Task): Promise<Outcome> {
    const { self, shelves, config } = this.site;
    const dir = this.workspace.dirOf(launch.key);
    await this.runner.run(dir.root, this.#limitsOf(launch), () => this.#listener?.started(launch.key));
    const inputs = await this.#inputsOf(launch);
    const shelf = launch.guest ? shelves.spool(launch.key) : shelves.results(self);
    return gatherResults({ launch, dir, inputs, maxBytes: config.limits.task_disk }, shelf);
  }

  #inputsOf(launch: Launch): Promise<Inputs> {
    return Inputs.of(launch, this.site.shelves.inputs(launch.supplier), this.site.manifests);
  }

  #limitsOf(launch?: Launch): TaskLimits {
    const { resources, limits } = this.site.config;
    return {
      timeMs: launch?.timeLimitMs,
      memoryBytes: launch?.needs.memoryBytes || resources.memory,
      diskBytes: limits.task_disk,
      processes: limits.task_processes,
    };
  }

  #siteFailure({ launch }: Task, cause: Outcome['cause'], error: unknown): Outcome {
    const { code, message } = error as NodeJS.ErrnoException;
    this.site.log.error({ attempt: launch.key, cause, error: message }, 'this site failed a task');
    // A system error's message names our paths, which are no business of the task's owner.
    return bareOutcome(cause, code ? `the site's file system answered ${code}` : message);
  }

  /** One that a crash left between the core's forgetting it and our removing it. */
  async #removeStray(key: AttemptKey): Promise<void> {
    const dir = this.workspace.dirOf(key);
    if (!dir.forbidStart()) {
      const over = this.runner.run(dir.root, this.#limitsOf(), () => undefined);
      this.runner.cancel(dir.root);
      await over;
    }
    await this.#remove(key);
  }

  async #remove(key: AttemptKey): Promise<void> {
    await Promise.all([this.workspace.remove(key), removeTree(this.site.shelves.spool(key).dir)]);
  }

  #inBackground(work: Promise<void>): void {
    work.catch((error: Error) =>
      this.site.log.error({ error: error.message }, "a task's files could not be removed"),
    );
  }
}
