import type { Context } from '../context/context.ts';
import type { LiveAttempt } from '../jobs/job-table.ts';
import { FIRST_QUANTUM_MS, QUANTUM_MEMORY_TASKS } from '../local-scheduling/stride-queue.ts';
import type { Sharing } from '../sharing/sharing.ts';
import { getOrCreate } from '../util/collections.ts';

/** The minimum charge for a task, since a tiny task's start and end are reported together. */
const TASK_OVERHEAD_MS = 20;

interface Usage {
  /** CPU-milliseconds for each ticket, up to `atMs`. */
  used: number;
  atMs: number;
  runningCpus: number;
  /** The CPUs of all the user's tasks at the partner, whether or not they have started. */
  heldCpus: number;
}

/**
 * Tracks each of our users' use of a partner's CPUs. A host sees only the site, so we divide its slots ourselves, by
 * stride scheduling as `StrideQueue` does at home. A user's pass is their use for each ticket, and the lowest goes
 * next.
 */
export class UserShares {
  readonly #users = new Map<string, Usage>();
  #heldCpus = 0;
  /** The highest use that any user had when they were given a slot. */
  #usageFloor = 0;
  /** The mean runtime. Each held CPU is charged this in advance, or one user would take all slots that free together. */
  #quantumMs = FIRST_QUANTUM_MS;
  #ended = 0;

  constructor(
    private readonly context: Context,
    private readonly sharing: Sharing,
  ) {}

  passOf(owner: string): number {
    const { used, heldCpus } = this.#usageOf(owner);
    return used + (heldCpus * this.#quantumMs) / this.#ticketsOf(owner);
  }

  onOffered(owner: string): void {
    this.#usageFloor = Math.max(this.#usageFloor, this.#usageOf(owner).used);
  }

  /** Called with 1 when an attempt enters a phase, and with -1 when it leaves one. */
  count({ job, attempt: { phase, startedAt } }: LiveAttempt, change: 1 | -1): void {
    const { owner, needs } = job.record.work;
    const usage = this.#usageOf(owner);
    usage.heldCpus += change * needs.cpus;
    this.#heldCpus += change * needs.cpus;
    if (phase !== 'running') return;
    usage.runningCpus += change * needs.cpus;
    if (change === 1) return;
    const { wallMs } = this.context.now;
    const ranMs = Math.max(0, wallMs - (startedAt ?? wallMs)) + TASK_OVERHEAD_MS;
    usage.used += (needs.cpus * TASK_OVERHEAD_MS) / this.#ticketsOf(owner);
    this.#quantumMs += (ranMs - this.#quantumMs) / Math.min(++this.#ended, QUANTUM_MEMORY_TASKS);
  }

  /** The user's usage, updated to the current time. */
  #usageOf(owner: string): Usage {
    const { nowMs } = this.context;
    const usage = getOrCreate(this.#users, owner, () => ({
      used: 0,
      atMs: nowMs,
      runningCpus: 0,
      heldCpus: 0,
    }));
    const tickets = this.#ticketsOf(owner);
    // An idle user builds up only limited credit: one task's runtime on each CPU that we hold.
    const least = this.#usageFloor - (this.#heldCpus * this.#quantumMs) / tickets;
    usage.used = Math.max(least, usage.used + (usage.runningCpus * (nowMs - usage.atMs)) / tickets);
    usage.atMs = nowMs;
    return usage;
  }

  #ticketsOf(owner: string): number {
    const { byUser, usual } = this.sharing.rules.tickets;
    return byUser.get(owner) ?? usual;
  }
}
