import { statfs } from 'node:fs/promises';
import { formatSize } from '@intertie/api';
import { guestRoomBytes, ownRoomBytes } from '@intertie/core';
import { NoRoomError, spaceOf } from './free-space.ts';

/** A file takes whole blocks, however small it is. */
const BLOCK_BYTES = 4_096;

export type Whose = 'own' | 'guests';

const ROOM_FOR = { own: ownRoomBytes, guests: guestRoomBytes };

/** Lets files into the spool only where they fit, beside those that are still on their way. */
export class SpoolRoom {
  /** Removes at least so many bytes that nothing needs, if there are any. */
  reclaim: (bytes: number) => Promise<void> = () => Promise.resolve();
  /** Each settles when its files have come, or failed to. */
  readonly #arriving = {
    own: new Map<Promise<unknown>, number>(),
    guests: new Map<Promise<unknown>, number>(),
  };

  constructor(private readonly dir: string) {}

  /** Calls `receive` once there is room for files of these sizes, or throws a `NoRoomError`. */
  async admit(
    whose: Whose,
    files: readonly { bytes: number }[],
    receive: () => Promise<void>,
  ): Promise<void> {
    const bytes = files.reduce((sum, file) => sum + Math.ceil(file.bytes / BLOCK_BYTES) * BLOCK_BYTES, 0);
    const arriving = this.#arriving[whose];
    // What has come of the others is counted twice, so a file that does not fit beside them waits for them.
    while ((await this.#roomFor(whose, bytes)) < bytes + total(arriving.values()) && arriving.size > 0)
      await Promise.race(arriving.keys());
    const receiving = receive();
    const over: Promise<unknown> = receiving.catch(() => undefined).finally(() => arriving.delete(over));
    arriving.set(over, bytes);
    await receiving;
  }

  /** Throws a `NoRoomError` unless `bytes` would fit. */
  async check(whose: Whose, bytes: number): Promise<void> {
    await this.#roomFor(whose, bytes);
  }

  /** At least `bytes`. */
  async #roomFor(whose: Whose, bytes: number): Promise<number> {
    const measure = async (): Promise<number> => ROOM_FOR[whose](spaceOf(await statfs(this.dir)));
    const roomBytes = await measure();
    if (bytes <= roomBytes) return roomBytes;
    await this.reclaim(bytes - roomBytes);
    const reclaimedBytes = await measure();
    if (bytes <= reclaimedBytes) return reclaimedBytes;
    throw new NoRoomError(
      `the site's disk has room for ${formatSize(Math.max(0, reclaimedBytes))}, and the files take ${formatSize(bytes)}`,
    );
  }
}

function total(amounts: Iterable<number>): number {
  return [...amounts].reduce((sum, amount) => sum + amount, 0);
}
