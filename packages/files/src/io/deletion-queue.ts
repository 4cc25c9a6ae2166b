import { removeTrees } from '@intertie/common';
import { chunks } from '@intertie/core';
import pLimit from 'p-limit';

/** The directories of all the short tasks that end within this time are removed by one `rm` process. */
const BATCH_DELAY_MS = 1_000;
/** This is far fewer paths than one command line can hold. */
const PATHS_AT_ONCE = 256;

/**
 * Removes directories in the background, many at a time. Removing them one by one would cost more than
 * everything else that the daemon does for a short task, and on some disks each step blocks for a millisecond.
 */
export class DeletionQueue {
  readonly #paths: string[] = [];
  readonly #oneAtATime = pLimit(1);
  #isScheduled = false;

  constructor(private readonly onFailure: (error: Error) => void) {}

  /** The queue is not stored. The caller must be able to find the path again after a restart. */
  add(path: string): void {
    this.#paths.push(path);
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    this.#emptyLater();
  }

  /** Call this when the disk space is needed at once. */
  emptyNow(): Promise<void> {
    return this.#oneAtATime(async () => {
      for (const batch of chunks(this.#paths.splice(0), PATHS_AT_ONCE))
        await removeTrees(batch).catch(this.onFailure);
    });
  }

  #emptyLater(): void {
    setTimeout(() => void this.#empty(), BATCH_DELAY_MS).unref();
  }

  async #empty(): Promise<void> {
    await this.emptyNow();
    this.#isScheduled = this.#paths.length > 0;
    if (this.#isScheduled) this.#emptyLater();
  }
}
