import type { AttemptKey } from '../driver/backend.ts';
import type { Request } from './request.ts';

/** The order in which waiting tasks have their turn. */
export interface Queue {
  add(request: Request, nowMs: number): void;
  delete(request: Request): void;
  /** Tasks may be started while it is walked, and that may change the rest of the order. */
  inOrder(nowMs: number): Iterable<Request>;
  started(request: Request, sinceMs: number): void;
  ended(key: AttemptKey, nowMs: number): void;
  /** Has the last word on a guest's offer. `hasRoom` says whether the machines could take it. */
  admits(guest: Request, hasRoom: boolean, nowMs: number): boolean;
}

/** First come, first served. */
export class ArrivalQueue implements Queue {
  readonly #waiting = new Set<Request>();

  add(request: Request): void {
    this.#waiting.add(request);
  }

  delete(request: Request): void {
    this.#waiting.delete(request);
  }

  inOrder(): Iterable<Request> {
    return this.#waiting;
  }

  started(): void {}

  ended(): void {}

  admits(_guest: Request, hasRoom: boolean): boolean {
    return hasRoom;
  }
}
