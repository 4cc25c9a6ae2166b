import type { AttemptKey } from '../backend/backend.ts';
import type { SchedulerRequest } from './request.ts';

/** The order in which waiting tasks have their turn. */
export interface Queue {
  readonly size: number;
  add(request: SchedulerRequest, nowMs: number): void;
  /** Returns the request, if it was waiting. */
  delete(key: AttemptKey): SchedulerRequest | undefined;
  /** Tasks may be started during the iteration, and that may change the rest of the order. */
  inOrder(nowMs: number): Iterable<SchedulerRequest>;
  started(request: SchedulerRequest, sinceMs: number): void;
  /** `ranMs` leaves out the time that the site took to prepare the task and to collect its results. */
  ended(key: AttemptKey, nowMs: number, ranMs?: number): void;
  /** Decides whether to accept a guest's offer. `hasRoom` says whether the machines could take it. */
  admits(guest: SchedulerRequest, hasRoom: boolean, nowMs: number): boolean;
}

/** First come, first served. */
export class ArrivalQueue implements Queue {
  readonly #waiting = new Map<AttemptKey, SchedulerRequest>();

  get size(): number {
    return this.#waiting.size;
  }

  add(request: SchedulerRequest): void {
    this.#waiting.set(request.key, request);
  }

  delete(key: AttemptKey): SchedulerRequest | undefined {
    const request = this.#waiting.get(key);
    this.#waiting.delete(key);
    return request;
  }

  inOrder(): Iterable<SchedulerRequest> {
    return this.#waiting.values();
  }

  started(): void {}

  ended(): void {}

  admits(_guest: SchedulerRequest, hasRoom: boolean): boolean {
    return hasRoom;
  }
}
