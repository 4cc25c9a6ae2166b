import { EventEmitter } from 'node:events';
import type { Write } from '@intertie/core';
import type { Store } from '../store/store.ts';

/** A write normally takes milliseconds. If it takes this long, the disk has hung. */
const STALLED_MS = 30_000;

/** Passes the core's batches to the store, one at a time, and notices when a write fails or hangs. */
export class StoreMonitor {
  /** A listener to `writing` must read the records at once, because the core changes them later. */
  readonly events = new EventEmitter<{ writing: [Write[]]; written: [tookMs: number] }>();
  #writingSinceMs: number | undefined;
  #hasFailed = false;

  constructor(
    private readonly store: Store,
    private readonly nowMs: () => number = () => performance.now(),
  ) {}

  /** A store that waits for disk space counts as working, because a restart would not help it. */
  get isWorking(): boolean {
    const isStalled = this.#writingSinceMs !== undefined && this.nowMs() - this.#writingSinceMs >= STALLED_MS;
    return !this.#hasFailed && (!isStalled || this.store.database.isWaitingForRoom);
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
