// Tells from a file's metadata whether its content may have changed. Git's index meets the same problem, which it
// calls "racily clean": a file that is written twice within one tick of its file system's clock keeps its times.
import { type BigIntStats, closeSync, fstatSync, openSync, statfsSync } from 'node:fs';

/** Some file systems, Lustre among them, keep whole seconds. The others tick with the kernel, 64 times a second or more. */
const TICK_MS = { wholeSeconds: 2_000, fine: 20 };

/** The magic numbers of statfs(2). */
const TYPES = {
  nfs: 0x6969,
  cifs: 0xff534d42,
  smb2: 0xfe534d42,
  fuse: 0x65735546,
  fat: 0x4d44,
  exfat: 0x2011bab0,
};
const CACHES_METADATA = [TYPES.nfs, TYPES.cifs, TYPES.smb2, TYPES.fuse];
const MAY_LACK_CTIME = [TYPES.fuse, TYPES.fat, TYPES.exfat];

export interface FileVersion {
  /** A write in a later tick changes this, even if the modification time is set back, since nobody can set a ctime. */
  stamp: string;
  /**
   * The tick in which the file was last changed has passed by this `performance.now()`. It counts from when we saw
   * the stamp, and not from the file's times, because a file server's clock may differ from ours by any amount.
   */
  settlesAtMs: number;
}

const typeByDevice = new Map<bigint, number>();

function fileSystemOf(path: string, { dev }: BigIntStats): number {
  const type = typeByDevice.get(dev) ?? statfsSync(path).type;
  typeByDevice.set(dev, type);
  return type;
}

/** An NFS client may answer `stat` from a cache that is a minute old. Only `open` makes it ask the server. */
export function revalidated(path: string, stats: BigIntStats): BigIntStats {
  if (!stats.isFile() || !CACHES_METADATA.includes(fileSystemOf(path, stats))) return stats;
  const file = openSync(path, 'r');
  try {
    return fstatSync(file, { bigint: true });
  } finally {
    closeSync(file);
  }
}

/** The device is left out, since it differs between the machines that share a file system. */
export function stampOf({ ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return `${ino} ${size} ${mtimeNs} ${ctimeNs}`;
}

/** Undefined where a change could go unnoticed: sshfs and FAT have no ctime, and report the mtime in its place. */
export function versionOf(path: string, stats: BigIntStats): FileVersion | undefined {
  const isCoarse = stats.ctimeNs % 10_000_000n === 0n;
  if (isCoarse && stats.ctimeNs === stats.mtimeNs && MAY_LACK_CTIME.includes(fileSystemOf(path, stats)))
    return undefined;
  const tickMs = stats.ctimeNs % 1_000_000_000n === 0n ? TICK_MS.wholeSeconds : TICK_MS.fine;
  return { stamp: stampOf(stats), settlesAtMs: performance.now() + tickMs };
}
