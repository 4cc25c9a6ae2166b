import { EventEmitter } from 'node:events';
import type { Write } from '@intertie/core';
import type { Store } from '../store/store.ts';

/** A write takes milliseconds. One that takes this long has met a hung disk. */
const STALLED_MS = 30_000;

/** Stands between the core and the store, through which one batch passes at a time. */
export class StoreMonitor {
  /** The values of `writing` change later, so read them at once. */
  readonly events = new EventEmitter<{ writing: [Write[]]; written: [tookMs: number] }>();
  #writingSinceMs: number | undefined;
  #hasFailed = false;

  constructor(
    private readonly store: Pick<Store, 'write' | 'isWaitingForRoom'>,
    private readonly nowMs: () => number = () => performance.now(),
  ) {}

  /** A store that waits for room works: a restart would not help it. */
  get isWorking(): boolean {
    if (this.store.isWaitingForRoom) return !this.#hasFailed;
    const nowMs = this.nowMs();
    return !this.#hasFailed && nowMs - (this.#writingSinceMs ?? nowMs) < STALLED_MS;
  }

  async write(writes: Write[]): Promise<void> {
    const sinceMs = this.nowMs();
    this.#writingSinceMs = sinceMs;
    this.events.emit('writing', writes);
    try {
      await this.store.write(writes);
    } catch (error) {
      this.#hasFailed = true;
      throw error;
    }
    this.#writingSinceMs = undefined;
    this.events.emit('written', this.nowMs() - sinceMs);
  }
}
