import { randomBytes } from 'node:crypto';
import { appendFile, readdir, statfs, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing, SITE_FILES, sizeOf } from '@intertie/common';
import { ownRoomBytes } from '@intertie/core';
import { hasRoom, isDiskFull, spaceOf } from '@intertie/files';

const RESERVE_FILE = 'store.reserve';
const RESERVE = { maxBytes: 16 * 2 ** 20, maxShare: 1 / 8 };
/** This extra space is for the first writes after the store opens, and for the small files that a start writes. */
const SLACK_BYTES = 2 ** 18;

/**
 * A file that only reserves disk space. On a full disk it is shrunk, so that the daemon can still start, record results
 * and remove jobs. It shrinks only as far as needed, because whatever filled the disk may take the freed space too.
 */
export class Reserve {
  readonly #path: string;

  constructor(private readonly siteDir: string) {
    this.#path = join(siteDir, RESERVE_FILE);
  }

  /** Returns whether the reserve has its full size, and the disk still has free space. */
  async refill(): Promise<boolean> {
    const [space, heldBytes] = [spaceOf(await statfs(this.siteDir)), await this.#heldBytes()];
    const missingBytes = fullSizeBytes(space.sizeBytes) - heldBytes;
    // The reserve is too large after a move to a smaller disk.
    if (missingBytes < 0) await truncate(this.#path, heldBytes + missingBytes);
    if (ownRoomBytes(space) < missingBytes) return false;
    try {
      // The bytes are random, because a file system that compresses would use no space for zeros.
      if (missingBytes > 0) await appendFile(this.#path, randomBytes(missingBytes));
      return true;
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      await truncate(this.#path, heldBytes).catch(ifMissing);
      return false;
    }
  }

  makeRoomToStart(): Promise<boolean> {
    return this.#makeRoom(0, 0);
  }

  /** Returns whether there is now room to reopen and write `bytes`. Half of the reserve is kept for later starts. */
  async makeRoomToWrite(bytes: number): Promise<boolean> {
    return this.#makeRoom(bytes, fullSizeBytes(spaceOf(await statfs(this.siteDir)).sizeBytes) / 2);
  }

  async #makeRoom(moreBytes: number, keptBytes: number): Promise<boolean> {
    const neededBytes = (await this.#rewrittenBytes()) + moreBytes + SLACK_BYTES;
    if (await hasRoom(this.siteDir, neededBytes)) return true;
    const heldBytes = await this.#heldBytes();
    if (heldBytes <= keptBytes) return false;
    await truncate(this.#path, Math.floor(Math.max(keptBytes, heldBytes - neededBytes)));
    return hasRoom(this.siteDir, neededBytes);
  }

  /** When LevelDB opens, it rewrites its logs as a table and writes a new manifest, which needs this much space. */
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

function fullSizeBytes(diskBytes: number): number {
  return Math.floor(Math.min(RESERVE.maxBytes, diskBytes * RESERVE.maxShare));
}
