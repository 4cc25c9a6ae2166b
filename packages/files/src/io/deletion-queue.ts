import { removeTrees } from '@intertie/common';
import { chunk } from 'es-toolkit';
import pLimit from 'p-limit';

/** The directories of all the short tasks that end within this time are removed by one `rm` process. */
const BATCH_DELAY_MS = 1_000;
/** One `rm` gets at most this many paths, which is far fewer than a command line can hold. */
const PATHS_AT_ONCE = 256;

/**
 * Removes directories in the background, many at a time. Removing them one by one would cost more than
 * everything else that the daemon does for a short task, and on some disks each step blocks for a millisecond.
 */
export class DeletionQueue {
  readonly #paths: string[] = [];
  readonly #oneAtATime = pLimit(1);

  constructor(private readonly onFailure: (error: Error) => void) {}

  /** The queue is not stored. The caller must be able to find the path again after a restart. */
  add(path: string): void {
    if (this.#paths.length === 0) setTimeout(() => void this.emptyNow(), BATCH_DELAY_MS).unref();
    this.#paths.push(path);
  }

  /** Removes all queued paths without the delay, as when their disk space is needed. */
  emptyNow(): Promise<void> {
    return this.#oneAtATime(async () => {
      for (const batch of chunk(this.#paths.splice(0), PATHS_AT_ONCE))
        await removeTrees(batch).catch(this.onFailure);
    });
  }
}
