import { randomBytes } from 'node:crypto';
import { appendFile, readdir, statfs, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing, SITE_FILES, sizeOf } from '@intertie/common';
import { ownRoomBytes } from '@intertie/core';
import { hasRoom, isDiskFull, spaceOf } from '@intertie/files';

const RESERVE_FILE = 'store.reserve';
const RESERVE = { mostBytes: 16 * 2 ** 20, mostShare: 1 / 8 };
/** For the first writes after an opening, and for the small files that a daemon writes as it starts. */
const SLACK_BYTES = 2 ** 18;

/**
 * A file that only holds space. On a full disk the store takes its room from it, so that the daemon can still
 * record results, remove jobs and start. It is given up in pieces, since whatever filled the disk may take them.
 */
export class Reserve {
  readonly #path: string;

  constructor(private readonly siteDir: string) {
    this.#path = join(siteDir, RESERVE_FILE);
  }

  /** Returns whether the reserve is whole, and the disk is not full beside it. */
  async refill(): Promise<boolean> {
    const [space, heldBytes] = [spaceOf(await statfs(this.siteDir)), await this.#heldBytes()];
    const missingBytes = wholeBytes(space.sizeBytes) - heldBytes;
    // As after a move to a smaller disk.
    if (missingBytes < 0) await truncate(this.#path, heldBytes + missingBytes);
    if (ownRoomBytes(space) < missingBytes) return false;
    try {
      // Random, or a file system that compresses would set nothing aside.
      if (missingBytes > 0) await appendFile(this.#path, randomBytes(missingBytes));
      return true;
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      await truncate(this.#path, heldBytes).catch(ifMissing);
      return false;
    }
  }

  /** Returns whether there is now room to open the store. */
  makeRoomToStart(): Promise<boolean> {
    return this.#makeRoom(0, 0);
  }

  /** The same for a running daemon that has `bytes` to write. It leaves half of the reserve for later starts. */
  async makeRoomToWrite(bytes: number): Promise<boolean> {
    return this.#makeRoom(bytes, wholeBytes(spaceOf(await statfs(this.siteDir)).sizeBytes) / 2);
  }

  async #makeRoom(moreBytes: number, keptBytes: number): Promise<boolean> {
    const neededBytes = (await this.#rewrittenBytes()) + moreBytes + SLACK_BYTES;
    if (await hasRoom(this.siteDir, neededBytes)) return true;
    const heldBytes = await this.#heldBytes();
    if (heldBytes <= keptBytes) return false;
    await truncate(this.#path, Math.floor(Math.max(keptBytes, heldBytes - neededBytes)));
    return hasRoom(this.siteDir, neededBytes);
  }

  /** As it opens, LevelDB writes its logs out as a table, and its manifest anew. */
  async #rewrittenBytes(): Promise<number> {
    const dir = join(this.siteDir, SITE_FILES.store);
    let bytes = 0;
    for (const name of (await readdir(dir).catch(ifMissing)) ?? [])
      if (/^MANIFEST-|\.log$/.test(name)) bytes += (await sizeOf(join(dir, name))) ?? 0;
    return bytes;
  }

  async #heldBytes(): Promise<number> {
    return (await sizeOf(this.#path)) ?? 0;
  }
}

function wholeBytes(diskBytes: number): number {
  return Math.floor(Math.min(RESERVE.mostBytes, diskBytes * RESERVE.mostShare));
}
