import { HOUR_MS } from '../util/time.ts';
import type { SchedulerRequest } from './request.ts';

/** An eviction is forgotten after this long, so that one unusual task does not slow a whole long sweep. */
const REMEMBERED_MS = HOUR_MS;

/**
 * Remembers that some jobs' tasks did not all fit into one machine's memory or disk. If the fourth was evicted, say,
 * the machine takes no guest while three of them run. Otherwise the evicted task would return and be evicted again.
 */
export class EvictionBackoff {
  #jobs = new Set<string>();
  #maxRunning = 0;
  #untilMs = Number.NEGATIVE_INFINITY;

  onEvicted(evicted: SchedulerRequest, stillRunning: readonly SchedulerRequest[], nowMs: number): void {
    this.#jobs = new Set([evicted, ...stillRunning].map(jobOf));
    this.#maxRunning = Math.max(1, stillRunning.length);
    this.#untilMs = nowMs + REMEMBERED_MS;
  }

  /** `running` is a function, since its result is seldom needed. */
  isFull(running: () => readonly SchedulerRequest[], nowMs: number): boolean {
    if (nowMs >= this.#untilMs) return false;
    return running().filter((request) => this.#jobs.has(jobOf(request))).length >= this.#maxRunning;
  }
}

function jobOf({ supplier, attempt }: SchedulerRequest): string {
  return `${supplier?.kind === 'site' ? supplier.site : ''}/${attempt?.job}`;
}
