import { HOUR_MS } from '../util/time.ts';
import type { SchedulerRequest } from './request.ts';

/** One unusual task must not slow the rest of a long sweep for good. */
const REMEMBERED_MS = HOUR_MS;

/**
 * Remembers that some jobs' tasks did not all fit into one machine's memory or disk. While as many of them
 * run as were left then, the machine takes no guest, or the evicted one would return at once to the same end.
 */
export class EvictionBackoff {
  #jobs = new Set<string>();
  #fitting = 0;
  #untilMs = Number.NEGATIVE_INFINITY;

  onEvicted(evicted: SchedulerRequest, stillRunning: readonly SchedulerRequest[], nowMs: number): void {
    this.#jobs = new Set([evicted, ...stillRunning].map(jobOf));
    this.#fitting = Math.max(1, stillRunning.length);
    this.#untilMs = nowMs + REMEMBERED_MS;
  }

  /** `running` is a function, since it is seldom needed. */
  isFull(running: () => readonly SchedulerRequest[], nowMs: number): boolean {
    if (nowMs >= this.#untilMs) return false;
    return running().filter((request) => this.#jobs.has(jobOf(request))).length >= this.#fitting;
  }
}

function jobOf({ supplier, attempt }: SchedulerRequest): string {
  return `${supplier?.kind === 'site' ? supplier.site : ''}/${attempt?.job}`;
}
