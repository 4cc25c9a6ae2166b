import { randomBytes, randomUUID } from 'node:crypto';
import type { StatsFs } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCode } from '@intertie/common';
import type { DiskSpace } from '@intertie/core';

/** By default ext4 has one inode per this many bytes. A file system with more inodes has them to spare. */
const MIN_BYTES_PER_INODE = 2 ** 14;

export interface MeasuredSpace extends DiskSpace {
  /** This is set if inodes are scarcer than bytes. `freeBytes` then counts this much for each free inode. */
  bytesPerInode?: number;
}

/** This error is thrown before a write that would not fit. It has the code that the write would have failed with. */
export class NoRoomError extends Error {
  override name = 'NoRoomError';
  readonly code = 'ENOSPC';
}

export function isDiskFull(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '');
}

export function isDiskError(error: unknown): boolean {
  return isDiskFull(error) || ['EFBIG', 'EACCES', 'EROFS', 'EIO'].includes(errorCode(error) ?? '');
}

export function spaceOf({ bsize, blocks, bavail, files, ffree }: StatsFs): MeasuredSpace {
  // Some file systems report no size, or no fixed number of inodes.
  if (blocks === 0) return { sizeBytes: 0, freeBytes: Number.MAX_SAFE_INTEGER };
  const [sizeBytes, freeBytes] = [blocks * bsize, bavail * bsize];
  const bytesPerInode = Math.max(sizeBytes / files, MIN_BYTES_PER_INODE);
  return files > 0 && ffree * bytesPerInode < freeBytes
    ? { sizeBytes, freeBytes: ffree * bytesPerInode, bytesPerInode }
    : { sizeBytes, freeBytes };
}

/** Tries writing a file of that size, because `statfs` does not show quotas. */
export async function hasRoom(dir: string, bytes: number): Promise<boolean> {
  const path = join(dir, randomUUID());
  try {
    await writeFile(path, randomBytes(bytes));
    return true;
  } catch (error) {
    return !isDiskFull(error);
  } finally {
    await rm(path, { force: true }).catch(() => undefined);
  }
}
