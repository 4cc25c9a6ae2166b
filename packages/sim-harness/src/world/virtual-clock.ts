import type { Clock, Instant } from '@intertie/core';
import type { VirtualTime } from './virtual-time.ts';

export type Timeline = Pick<VirtualTime, 'nowMs' | 'after'>;

/** A gateway's clock in virtual time. Its monotonic time starts from zero, as a process's does. */
export class VirtualClock implements Clock {
  /** Set while deferred gossip is delivered, so that the gateway sees each message's true time of arrival. */
  rewoundToMs: number | undefined;
  readonly #startedAtMs: number;
  #wantedMs: number | undefined;
  /** The times of the scheduled wake-ups. The core repeats its deadline after every batch, and only an earlier one adds to these. */
  readonly #armedMs: number[] = [];

  constructor(
    private readonly time: Timeline,
    private readonly wake: () => void,
    private readonly wallOffsetMs: () => number = () => 0,
  ) {
    this.#startedAtMs = time.nowMs;
  }

  now(): Instant {
    const nowMs = this.rewoundToMs ?? this.time.nowMs;
    return { monotonicMs: nowMs - this.#startedAtMs, wallMs: nowMs + this.wallOffsetMs() };
  }

  defer(action: () => void): void {
    this.time.after(0, action);
  }

  wakeAt(monotonicMs: number | undefined): void {
    this.#wantedMs = monotonicMs === undefined ? undefined : Math.ceil(monotonicMs) + this.#startedAtMs;
    this.#arm();
  }

  #arm(): void {
    const wantedMs = this.#wantedMs;
    if (wantedMs === undefined || (this.#armedMs.at(-1) ?? Number.POSITIVE_INFINITY) <= wantedMs) return;
    this.#armedMs.push(wantedMs);
    this.time.after(wantedMs - this.time.nowMs, this.#fire);
  }

  readonly #fire = (): void => {
    this.#armedMs.pop();
    if (this.#wantedMs === undefined) return;
    if (this.#wantedMs > this.time.nowMs) {
      this.#arm();
      return;
    }
    this.#wantedMs = undefined;
    this.wake();
  };
}
