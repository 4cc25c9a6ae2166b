import { statfs } from 'node:fs/promises';
import { formatSize } from '@intertie/common';
import { guestRoomBytes, ownRoomBytes, SHORTAGES } from '@intertie/core';
import type { Outcome } from '@intertie/protocol';
import { sum, sumBy } from 'es-toolkit';
import { NoRoomError, spaceOf } from './free-space.ts';

/** A file takes whole blocks, and an empty one still takes an inode. */
const BLOCK_BYTES = 4_096;

export type FileOwner = 'own' | 'guests';

/** A reclaimer removes unused files until it has freed `bytes` or has none left. */
type Reclaimer = (bytes: number) => Promise<void>;

/** Calls `copy` if the copies of these files fit. With `mustClone` it may make only reflinks, which take no room. */
export type AdmitCopies = (
  files: readonly { bytes: number }[],
  copy: (mustClone: boolean) => Promise<void>,
) => Promise<void>;

const ROOM_FOR = { own: ownRoomBytes, guests: guestRoomBytes };

export function roomTakenBy(files: readonly { bytes: number }[]): number {
  return BLOCK_BYTES * sumBy(files, ({ bytes }) => Math.max(1, Math.ceil(bytes / BLOCK_BYTES)));
}

/** Admits files to the spool only if they fit together with the files that are still arriving. */
export class SpoolSpace {
  readonly #reclaimers: Reclaimer[] = [];
  /** The bytes of each transfer under way, by a promise that resolves when the transfer ends. */
  readonly #arriving = {
    own: new Map<Promise<unknown>, number>(),
    guests: new Map<Promise<unknown>, number>(),
  };

  constructor(private readonly dir: string) {}

  addReclaimer(reclaimer: Reclaimer): void {
    this.#reclaimers.push(reclaimer);
  }

  /** A guest that was evicted for want of room is likely to come back, and may fit once all unused files are gone. */
  async onEnded({ detail }: Outcome): Promise<void> {
    if (detail === SHORTAGES.disk) await this.#reclaim(Number.POSITIVE_INFINITY);
  }

  /** Returns a function that admits copies of files. Copies that do not fit are tried as reflinks. */
  forCopies(owner: FileOwner): AdmitCopies {
    return async (files, copy) => {
      if (files.length === 0) return copy(false);
      await this.admit(owner, files, () => copy(false)).catch(async (error) => {
        if (!(error instanceof NoRoomError)) throw error;
        await copy(true).catch(() => Promise.reject(error));
      });
    };
  }

  /** Calls `receive` once there is room for files of these sizes, or throws a `NoRoomError`. */
  async admit(
    owner: FileOwner,
    files: readonly { bytes: number }[],
    receive: () => Promise<void>,
  ): Promise<void> {
    const bytes = roomTakenBy(files);
    const arriving = this.#arriving[owner];
    // Bytes that other transfers have written already are counted twice, so wait for those transfers instead of failing.
    while ((await this.check(owner, bytes)) < bytes + sum([...arriving.values()]) && arriving.size > 0)
      await Promise.race(arriving.keys());
    const receiving = receive();
    const ended: Promise<unknown> = receiving.catch(() => undefined).finally(() => arriving.delete(ended));
    arriving.set(ended, bytes);
    await receiving;
  }

  /** Returns the free room, after reclaiming space if it is less than `bytes`. Throws a `NoRoomError` if it still is. */
  async check(owner: FileOwner, bytes: number): Promise<number> {
    const measure = async (): Promise<number> => ROOM_FOR[owner](spaceOf(await statfs(this.dir)));
    const roomBytes = await measure();
    if (bytes <= roomBytes) return roomBytes;
    await this.#reclaim(bytes - roomBytes);
    const roomAfterBytes = await measure();
    if (bytes <= roomAfterBytes) return roomAfterBytes;
    throw new NoRoomError(
      `the site's disk has room for ${formatSize(Math.max(0, roomAfterBytes))}, and the files take ${formatSize(bytes)}`,
    );
  }

  async #reclaim(bytes: number): Promise<void> {
    for (const reclaimer of this.#reclaimers) await reclaimer(bytes);
  }
}
