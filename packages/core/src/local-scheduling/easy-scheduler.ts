import type { Gap } from '@intertie/protocol';
import type { AttemptKey, Capacity, Launch } from '../driver/backend.ts';
import { fits, least, minus, plannedMs, plus, type Resources } from './resources.ts';

export type Request = Pick<Launch, 'key' | 'guest' | 'timeLimitMs' | 'expectedMs'> & { needs: Resources };

/** The start planned for the first waiting task, and what will be left over beside it. */
interface Plan {
  atMs: number;
  spare: Resources;
}

/**
 * First come, first served on one pool of resources, with EASY backfilling: a later task may start
 * early if it does not delay the first one that waits.
 */
export class EasyScheduler {
  readonly #waiting = new Map<AttemptKey, Request>();
  readonly #running = new Map<AttemptKey, { request: Request; sinceMs: number }>();
  #free: Resources;
  #waitingCpuMs = 0;

  constructor(private readonly total: Resources) {
    this.#free = total;
  }

  enqueue(request: Request): void {
    this.#waiting.set(request.key, request);
    this.#waitingCpuMs += request.needs.cpus * request.expectedMs;
  }

  /** Counts a task as running, whether or not there is room: after a restart it simply is. */
  occupy(request: Request, sinceMs: number): void {
    this.#dequeue(request.key);
    this.#running.set(request.key, { request, sinceMs });
    this.#free = minus(this.#free, request.needs);
  }

  remove(key: AttemptKey): void {
    this.#dequeue(key);
    const running = this.#running.get(key);
    if (running) this.#free = plus(this.#free, running.request.needs);
    this.#running.delete(key);
  }

  /** Gives resources to every task that may start now, and returns their keys in order. */
  schedule(nowMs: number): AttemptKey[] {
    const granted: AttemptKey[] = [];
    let plan: Plan | undefined;
    for (const request of this.#waiting.values()) {
      if (this.#free.cpus <= 0) break;
      if (!this.#mayStart(request, plan, nowMs)) {
        plan ??= this.#planFor(request, nowMs);
        continue;
      }
      if (plan && nowMs + plannedMs(request) > plan.atMs) plan.spare = minus(plan.spare, request.needs);
      this.occupy(request, nowMs);
      granted.push(request.key);
    }
    return granted;
  }

  /**
   * Whether a guest could start in time without delaying the site's own tasks: it fits a gap now,
   * or only other guests wait. Ask after `schedule`, so that own tasks have had their turn.
   */
  admits(request: Request, startWithinMs: number, nowMs: number): boolean {
    if (this.#mayStart(request, this.#plan(nowMs), nowMs)) return true;
    if (startWithinMs === 0 || !fits(request.needs, this.total) || !this.#queueOpen()) return false;
    return this.#waitMs(nowMs) <= startWithinMs;
  }

  /** What backfilling would fill at once: all that is free until the planned start, and the spare for good. */
  gaps(nowMs: number): Gap[] {
    if (this.#free.cpus <= 0) return [];
    const plan = this.#plan(nowMs);
    if (!plan) return gapOf(this.#free);
    return [...gapOf(this.#free, Math.floor(plan.atMs - nowMs)), ...gapOf(least(this.#free, plan.spare))];
  }

  outlook(nowMs: number): Pick<Capacity, 'gaps' | 'waitMs' | 'queueOpen'> {
    return { gaps: this.gaps(nowMs), waitMs: Math.round(this.#waitMs(nowMs)), queueOpen: this.#queueOpen() };
  }

  #dequeue(key: AttemptKey): void {
    const request = this.#waiting.get(key);
    if (!request) return;
    this.#waiting.delete(key);
    this.#waitingCpuMs =
      this.#waiting.size === 0 ? 0 : this.#waitingCpuMs - request.needs.cpus * request.expectedMs;
  }

  #mayStart(request: Request, plan: Plan | undefined, nowMs: number): boolean {
    if (!fits(request.needs, this.#free)) return false;
    return !plan || nowMs + plannedMs(request) <= plan.atMs || fits(request.needs, plan.spare);
  }

  #plan(nowMs: number): Plan | undefined {
    const first = this.#waiting.values().next().value;
    return first && this.#planFor(first, nowMs);
  }

  #planFor({ needs }: Request, nowMs: number): Plan {
    const ends = [...this.#running.values()]
      .map(({ request, sinceMs }) => ({ request, atMs: endOf(sinceMs, plannedMs(request), request, nowMs) }))
      .sort((a, b) => a.atMs - b.atMs);
    let free = this.#free;
    let atMs = nowMs;
    for (const end of ends) {
      if (fits(needs, free) && end.atMs > atMs) break;
      free = plus(free, end.request.needs);
      atMs = end.atMs;
    }
    return { atMs, spare: minus(free, needs) };
  }

  #queueOpen(): boolean {
    for (const request of this.#waiting.values()) if (!request.guest) return false;
    return true;
  }

  /** Until the next task ends, and then until the waiting work has drained through the whole pool. */
  #waitMs(nowMs: number): number {
    let nextEndMs = this.#running.size > 0 ? Number.POSITIVE_INFINITY : nowMs;
    for (const { request, sinceMs } of this.#running.values()) {
      nextEndMs = Math.min(nextEndMs, endOf(sinceMs, request.expectedMs, request, nowMs));
    }
    return nextEndMs - nowMs + this.#waitingCpuMs / this.total.cpus;
  }
}

function gapOf({ cpus, memoryBytes, gpus }: Resources, forMs?: number): Gap[] {
  return cpus > 0 && memoryBytes >= 0 && gpus >= 0 ? [{ nodeClass: 0, cpus, memoryBytes, gpus, forMs }] : [];
}

/** A task that has outlived its estimate is expected to run as long again, up to its limit. */
function endOf(sinceMs: number, estimateMs: number, { timeLimitMs }: Request, nowMs: number): number {
  const elapsedMs = nowMs - sinceMs;
  const runtimeMs = elapsedMs <= estimateMs ? estimateMs : 2 * elapsedMs;
  return Math.max(nowMs, sinceMs + Math.min(runtimeMs, timeLimitMs ?? runtimeMs));
}
