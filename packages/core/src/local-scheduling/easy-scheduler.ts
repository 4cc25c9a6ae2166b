import type { Gap } from '@intertie/protocol';
import type { AttemptKey, Capacity, Launch } from '../driver/backend.ts';
import { fits, least, minus, plannedMs, plus, type Resources } from './resources.ts';

export type Request = Pick<Launch, 'key' | 'guest' | 'timeLimitMs' | 'expectedMs'> & { needs: Resources };

interface Running {
  request: Request;
  sinceMs: number;
  untilMs: number;
}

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
  readonly #running = new Map<AttemptKey, Running>();
  /** The same, by planned end. */
  readonly #byEnd: Running[] = [];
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
    const running = { request, sinceMs, untilMs: sinceMs + plannedMs(request) };
    this.#running.set(request.key, running);
    this.#byEnd.splice(
      this.#byEnd.findLastIndex(({ untilMs }) => untilMs <= running.untilMs) + 1,
      0,
      running,
    );
    this.#free = minus(this.#free, request.needs);
  }

  remove(key: AttemptKey): void {
    this.#dequeue(key);
    const running = this.#running.get(key);
    if (!running) return;
    this.#free = plus(this.#free, running.request.needs);
    this.#byEnd.splice(this.#byEnd.indexOf(running), 1);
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
    if ((this.#byEnd[0]?.untilMs ?? nowMs) < nowMs) this.#extendOverdue(nowMs);
    let free = this.#free;
    let atMs = nowMs;
    for (const { request, untilMs } of this.#byEnd) {
      if (fits(needs, free) && untilMs > atMs) break;
      free = plus(free, request.needs);
      atMs = untilMs;
    }
    return { atMs, spare: minus(free, needs) };
  }

  #extendOverdue(nowMs: number): void {
    for (const running of this.#byEnd) {
      const { request, sinceMs, untilMs } = running;
      if (untilMs < nowMs) running.untilMs = endOf(sinceMs, plannedMs(request), request, nowMs);
    }
    this.#byEnd.sort((a, b) => a.untilMs - b.untilMs);
  }

  #queueOpen(): boolean {
    for (const request of this.#waiting.values()) if (!request.guest) return false;
    return true;
  }

  /** Until the next task ends, and then until the waiting work has drained through the whole pool. */
  #waitMs(nowMs: number): number {
    let nextEndMs = this.#running.size > 0 ? Number.POSITIVE_INFINITY : nowMs;
    for (const { request, sinceMs } of this.#byEnd) {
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
