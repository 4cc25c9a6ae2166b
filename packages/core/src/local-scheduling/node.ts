import type { Abi, SystemIdentity } from '@intertie/protocol';
import type { AttemptKey } from '../backend/backend.ts';
import { canExecute } from '../resources/match.ts';
import { fits, minus, plus, type Resources } from '../resources/resources.ts';
import { EvictionBackoff } from './eviction-backoff.ts';
import { expectedEndMs, type SchedulerRequest } from './request.ts';

export interface NodeSpec extends Resources, Abi, SystemIdentity {
  id: string;
  platform: string;
  /** Absent if the node has all of the site's tags. */
  tags?: readonly string[];
  /** A closed node starts no tasks, but its running tasks continue. */
  closed?: boolean;
}

/** The start planned for a waiting task, and what will be left over beside it. */
export interface Plan {
  node: Node;
  atMs: number;
  spare: Resources;
}

interface Running {
  request: SchedulerRequest;
  sinceMs: number;
  untilMs: number;
}

/** One machine, and the tasks that hold a part of it. */
export class Node {
  #spec: NodeSpec;
  #free: Resources;
  /** The running tasks, in the order of their planned ends. */
  readonly #running: Running[] = [];
  readonly #evictions = new EvictionBackoff();

  constructor(spec: NodeSpec) {
    this.#spec = spec;
    this.#free = { cpus: spec.cpus, memoryBytes: spec.memoryBytes, gpus: spec.gpus };
  }

  get spec(): NodeSpec {
    return this.#spec;
  }

  get free(): Resources {
    return this.#free;
  }

  update(spec: NodeSpec): void {
    this.#free = plus(this.#free, minus(spec, this.#spec));
    this.#spec = spec;
  }

  /** Whether the node could run the task once it is idle. */
  canRun({ needs }: SchedulerRequest): boolean {
    const { tags } = this.#spec;
    const hasTags = !tags || !needs.tags || needs.tags.every((tag) => tags.includes(tag));
    return hasTags && fits(needs, this.#spec) && canExecute(this.#spec, needs);
  }

  takesGuests(nowMs: number): boolean {
    return !this.#evictions.isFull(() => this.#requests(), nowMs);
  }

  /** Call when a guest here was evicted for lack of memory or disk. */
  onShortage(evicted: SchedulerRequest, nowMs: number): void {
    const others = this.#requests().filter(({ key }) => key !== evicted.key);
    this.#evictions.onEvicted(evicted, others, nowMs);
  }

  occupy(request: SchedulerRequest, sinceMs: number, forMs: number): void {
    const running = { request, sinceMs, untilMs: sinceMs + forMs };
    const at = this.#running.findLastIndex(({ untilMs }) => untilMs <= running.untilMs) + 1;
    this.#running.splice(at, 0, running);
    this.#free = minus(this.#free, request.needs);
  }

  release(key: AttemptKey): void {
    const at = this.#running.findIndex(({ request }) => request.key === key);
    for (const { request } of at < 0 ? [] : this.#running.splice(at, 1))
      this.#free = plus(this.#free, request.needs);
  }

  planFor({ needs }: SchedulerRequest, nowMs: number): Plan {
    if ((this.#running[0]?.untilMs ?? nowMs) < nowMs) this.#extendOverdue(nowMs);
    let free = this.#free;
    let atMs = nowMs;
    for (const { request, untilMs } of this.#running) {
      if (fits(needs, free) && untilMs > atMs) break;
      free = plus(free, request.needs);
      atMs = untilMs;
    }
    return { node: this, atMs, spare: minus(free, needs) };
  }

  /** The next expected end of a task here, or `nowMs` if none runs. */
  nextEndMs(nowMs: number): number {
    let nextMs = this.#running.length > 0 ? Number.POSITIVE_INFINITY : nowMs;
    for (const { request, sinceMs } of this.#running)
      nextMs = Math.min(nextMs, expectedEndMs(sinceMs, request.expectedMs, request.timeLimitMs, nowMs));
    return nextMs;
  }

  #requests(): SchedulerRequest[] {
    return this.#running.map(({ request }) => request);
  }

  #extendOverdue(nowMs: number): void {
    for (const running of this.#running) {
      const { request, sinceMs, untilMs } = running;
      // A task that outlasts its prediction is planned by its limit, as a plan that keeps moving blocks backfilling.
      const { timeLimitMs } = request;
      if (untilMs < nowMs)
        running.untilMs = expectedEndMs(sinceMs, timeLimitMs ?? untilMs - sinceMs, timeLimitMs, nowMs);
    }
    this.#running.sort((a, b) => a.untilMs - b.untilMs);
  }
}
