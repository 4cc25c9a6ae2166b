import { setTimeout as sleep } from 'node:timers/promises';
import { sumBy } from 'es-toolkit';
import type { Testnet } from '../testnet/testnet.ts';
import { until } from '../util/until.ts';
import { ApiHistory } from './api-history.ts';
import type { FaultInjector } from './fault-injector.ts';
import type { FaultPlan, JobPlan, Plan } from './plan.ts';
import type { AuditedTask } from './report.ts';
import { WatchedJob } from './watched-job.ts';
import { taskNameOf } from './workload.ts';

const FAULTS_AT_ONCE = 3;
const BETWEEN_FAULTS_MS = 200;
/** Jobs wait while this many tasks are open, which spreads the faults over the whole of the work. */
const MAX_OPEN_TASKS = 500;
/** The run gives up when no task has ended for this long. */
export const STALL_MS = 120_000;

export interface PlanRunnerOptions {
  testnet: Testnet;
  injector: FaultInjector;
  taskLogPath: string;
  signal: AbortSignal;
  onViolation(violation: string): void;
  onStep(step: JobPlan | FaultPlan): void;
}

/** Carries out a plan's steps, no faster than the federation finishes the tasks. */
export class PlanRunner {
  readonly history = new ApiHistory();
  readonly jobs: WatchedJob[] = [];
  /** How many faults of each kind were injected, and how many in all while tasks were open. */
  readonly faults: Record<string, number> = {};
  faultsUnderLoad = 0;
  readonly #openJobs = new Set<WatchedJob>();
  readonly #activeFaults = new Map<string, Promise<void>>();

  constructor(private readonly options: PlanRunnerOptions) {}

  /** Resolves once every fault is over and every job has ended, or nothing moves any more. */
  async run({ steps }: Plan): Promise<void> {
    try {
      for (const step of steps) {
        this.options.signal.throwIfAborted();
        if (step.kind === 'fault') await this.#inject(step);
        else if (await this.#drainTo(MAX_OPEN_TASKS)) this.#submit(step);
        else return;
        this.options.onStep(step);
      }
    } finally {
      await Promise.all(this.#activeFaults.values());
    }
    await this.#drainTo(0);
  }

  /** Reads every job's tasks and outputs once more. A job that cannot be read is a violation. */
  async audit(): Promise<AuditedTask[]> {
    const audited: AuditedTask[] = [];
    for (const watched of this.jobs) {
      const job = watched.plan;
      this.options.signal.throwIfAborted();
      try {
        for (const task of await watched.audit())
          audited.push({ ...task, job, name: taskNameOf(job, task.index) });
      } catch (error) {
        this.options.onViolation(`${job.name} cannot be read at ${job.site}: ${(error as Error).message}`);
      }
    }
    return audited;
  }

  get #openTasks(): number {
    return sumBy([...this.#openJobs], ({ openTasks }) => openTasks);
  }

  /** Waits until at most `most` tasks are open. Resolves to false if the run stalls first. */
  async #drainTo(most: number): Promise<boolean> {
    const { signal, onViolation } = this.options;
    for (let open = this.#openTasks; open > most; open = this.#openTasks) {
      if (await until(() => this.#openTasks < open, STALL_MS, { signal })) continue;
      onViolation(`no task ended in ${STALL_MS / 1000} s, with ${open} open`);
      return false;
    }
    return true;
  }

  #submit(plan: JobPlan): void {
    const { testnet, signal, taskLogPath, onViolation } = this.options;
    const job = new WatchedJob(plan, testnet.site(plan.site).client, this.history, signal);
    this.jobs.push(job);
    this.#openJobs.add(job);
    job
      .run(taskLogPath)
      .catch((error) => signal.aborted || onViolation(`${plan.name} at ${plan.site}: ${error.message}`))
      .finally(() => this.#openJobs.delete(job));
  }

  async #inject(plan: FaultPlan): Promise<void> {
    await sleep(BETWEEN_FAULTS_MS);
    while (this.#activeFaults.has(plan.site) || this.#activeFaults.size >= FAULTS_AT_ONCE)
      await Promise.race(this.#activeFaults.values());
    this.faults[plan.fault] = (this.faults[plan.fault] ?? 0) + 1;
    if (this.#openTasks > 0) this.faultsUnderLoad++;
    const over = this.options.injector
      .inject(plan)
      .catch((error) => this.options.onViolation(`after the ${plan.fault} at ${plan.site}: ${error.message}`))
      .finally(() => this.#activeFaults.delete(plan.site));
    this.#activeFaults.set(plan.site, over);
  }
}
