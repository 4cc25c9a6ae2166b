// How much of a disk guests may use, and when it counts as full.

const MiB = 2 ** 20;

export interface DiskSpace {
  sizeBytes: number;
  freeBytes: number;
}

/** On a `low` disk a site takes no guests. On a `full` one it takes no jobs, and starts no tasks. */
export type DiskLevel = 'ok' | 'low' | 'full';

export interface DiskStatus {
  level: DiskLevel;
  /** The room for the inputs of all guests together. */
  inputRoomBytes: number;
}

export const AMPLE_DISK: DiskStatus = { level: 'ok', inputRoomBytes: Number.POSITIVE_INFINITY };

/** How much the site's own users may write before the disk counts as full. The rest is left to the store. */
export function ownRoomBytes({ sizeBytes, freeBytes }: DiskSpace): number {
  return freeBytes - Math.min(64 * MiB, sizeBytes / 16);
}

/** How much guests leave free for the site's own users and its store. */
export function keptFromGuestsBytes({ sizeBytes }: DiskSpace): number {
  return Math.min(2048 * MiB, sizeBytes / 4);
}

/** How much guests may still write. It is negative if they must give some back. */
export function guestRoomBytes(space: DiskSpace): number {
  return space.freeBytes - keptFromGuestsBytes(space);
}

export function diskLevelOf(space: DiskSpace): DiskLevel {
  if (ownRoomBytes(space) < 0) return 'full';
  return guestRoomBytes(space) < 0 ? 'low' : 'ok';
}

/** Cached inputs can be removed, so their space counts as room for the inputs of guests. */
export function diskStatusOf(spool: DiskSpace, cachedBytes: number, storeIsFull: boolean): DiskStatus {
  return {
    level: storeIsFull ? 'full' : diskLevelOf(spool),
    inputRoomBytes: Math.max(0, guestRoomBytes(spool) + cachedBytes),
  };
}

/** Cached inputs may take half of what guests may use, which leaves the other half for guests to write in. */
export function cacheAllowanceBytes(spool: DiskSpace, cachedBytes: number): number {
  return Math.max(0, guestRoomBytes(spool) + cachedBytes) / 2;
}
