import { removeTrees } from '@intertie/common';
import { chunks } from '@intertie/core';
import pLimit from 'p-limit';

/** Long enough for the removals of many short tasks to share one process. */
const GATHER_MS = 1_000;
/** Far below what one command line can hold. */
const PATHS_AT_ONCE = 256;

/**
 * Removes directories in the background, many at a time. Done one by one, that costs more than all else
 * that the daemon does for a short task, and on some disks each step blocks for a millisecond.
 */
export class DeletionQueue {
  readonly #paths: string[] = [];
  readonly #inTurn = pLimit(1);
  #isAtWork = false;

  constructor(private readonly onFailure: (error: Error) => void) {}

  /** What the process leaves here when it ends stays on the disk, so the next one must be able to find it. */
  add(path: string): void {
    this.#paths.push(path);
    if (this.#isAtWork) return;
    this.#isAtWork = true;
    this.#emptyLater();
  }

  /** For when the room is needed. */
  emptyNow(): Promise<void> {
    return this.#inTurn(async () => {
      for (const batch of chunks(this.#paths.splice(0), PATHS_AT_ONCE))
        await removeTrees(batch).catch(this.onFailure);
    });
  }

  #emptyLater(): void {
    setTimeout(() => void this.#empty(), GATHER_MS).unref();
  }

  async #empty(): Promise<void> {
    await this.emptyNow();
    this.#isAtWork = this.#paths.length > 0;
    if (this.#isAtWork) this.#emptyLater();
  }
}
