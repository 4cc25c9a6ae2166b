import { setTimeout as sleep } from 'node:timers/promises';
import type { Testnet } from '../testnet.ts';
import { until } from '../until.ts';
import { FollowedJob } from './followed-job.ts';
import type { History } from './history.ts';
import type { FaultPlan, JobPlan, Plan } from './plan.ts';
import type { Saboteur } from './saboteur.ts';

const FAULTS_AT_ONCE = 3;
const BETWEEN_FAULTS_MS = 200;
/** Jobs wait while this many tasks are open, which spreads the faults over the whole of the work. */
const MAX_OPEN_TASKS = 500;
/** With no task ending for this long, none will. */
export const STALL_MS = 120_000;

export interface StormParts {
  testnet: Testnet;
  saboteur: Saboteur;
  history: History;
  diaryPath: string;
  signal: AbortSignal;
  onViolation(violation: string): void;
  onStep(step: JobPlan | FaultPlan): void;
}

/** Takes a plan's steps at the pace that the federation can bear. */
export class Storm {
  readonly jobs: FollowedJob[] = [];
  /** How many of each kind struck, and how many in all did so while tasks were open. */
  readonly faults: Record<string, number> = {};
  faultsUnderLoad = 0;
  readonly #following = new Set<FollowedJob>();
  readonly #striking = new Map<string, Promise<void>>();

  constructor(private readonly parts: StormParts) {}

  /** Resolves once every fault is over and every job has ended, or nothing moves any more. */
  async run({ steps }: Plan): Promise<void> {
    try {
      for (const step of steps) {
        this.parts.signal.throwIfAborted();
        if (step.kind === 'fault') await this.#strike(step);
        else if (await this.#drainTo(MAX_OPEN_TASKS)) this.#submit(step);
        else return;
        this.parts.onStep(step);
      }
    } finally {
      await Promise.all(this.#striking.values());
    }
    await this.#drainTo(0);
  }

  get #openTasks(): number {
    return [...this.#following].reduce((sum, { openTasks }) => sum + openTasks, 0);
  }

  /** False if it stalled first. */
  async #drainTo(most: number): Promise<boolean> {
    const { signal, onViolation } = this.parts;
    for (let open = this.#openTasks; open > most; open = this.#openTasks) {
      const moved = await until(() => signal.aborted || this.#openTasks < open, STALL_MS);
      signal.throwIfAborted();
      if (moved) continue;
      onViolation(`no task ended in ${STALL_MS / 1000} s, with ${open} open`);
      return false;
    }
    return true;
  }

  #submit(plan: JobPlan): void {
    const { testnet, history, signal, diaryPath, onViolation } = this.parts;
    const job = new FollowedJob(plan, testnet.site(plan.site).client, history, signal);
    this.jobs.push(job);
    this.#following.add(job);
    job
      .run(diaryPath)
      .catch((error) => signal.aborted || onViolation(`${plan.name} at ${plan.site}: ${error.message}`))
      .finally(() => this.#following.delete(job));
  }

  async #strike(plan: FaultPlan): Promise<void> {
    await sleep(BETWEEN_FAULTS_MS);
    while (this.#striking.has(plan.site) || this.#striking.size >= FAULTS_AT_ONCE)
      await Promise.race(this.#striking.values());
    this.faults[plan.fault] = (this.faults[plan.fault] ?? 0) + 1;
    if (this.#openTasks > 0) this.faultsUnderLoad++;
    const over = this.parts.saboteur
      .strike(plan)
      .catch((error) => this.parts.onViolation(`after the ${plan.fault} at ${plan.site}: ${error.message}`))
      .finally(() => this.#striking.delete(plan.site));
    this.#striking.set(plan.site, over);
  }
}
