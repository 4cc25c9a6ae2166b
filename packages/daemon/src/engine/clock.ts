import type { Clock, Instant } from '@intertie/core';

/** Node.js fires a longer timeout at once. Waking early does no harm, because the core sets its timer again. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export class SystemClock implements Clock {
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly wake: () => void) {}

  now(): Instant {
    return { monotonicMs: Math.floor(performance.now()), wallMs: Date.now() };
  }

  defer(action: () => void): void {
    setImmediate(action);
  }

  wakeAt(monotonicMs: number | undefined): void {
    clearTimeout(this.#timer);
    if (monotonicMs === undefined) return;
    const delayMs = Math.ceil(monotonicMs - this.now().monotonicMs);
    this.#timer = setTimeout(this.wake, Math.min(Math.max(0, delayMs), MAX_TIMEOUT_MS));
  }
}
