// The state of a traced task's writable mounts. They are listed before it starts and after it ends.
import {
  type BigIntStats,
  chmodSync,
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { microsecondsOf } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { attempt } from 'es-toolkit';
import { pacer } from '../io/pacing.ts';
import { isUtf8Name, walk } from '../io/walk.ts';
import { OutputsRefusedError } from './changes.ts';

const MAX_LISTED = 2 * LIMITS.filesPerTree;
/** `stat` counts a file's room in these units, whatever the file system. */
const BLOCK_BYTES = 512;
const TICK = { pollMs: 2, longestMs: 3_000 };

export interface ListedFile {
  /** It is `other` for a special file, and for a name, target or time that no manifest can hold. */
  type: 'file' | 'directory' | 'link' | 'other';
  inode: bigint;
  ctimeNs: bigint;
  /** With the setuid, setgid and sticky bits. */
  mode: number;
  mtimeUs: number;
  bytes: number;
  diskBytes: number;
  link?: string;
  /** These are known only in the first listing. */
  hash?: string;
  isUnsent?: boolean;
  holdsMount?: boolean;
}

/** Files by their relative paths. Each directory comes before what it holds. */
export type Listing = Map<string, ListedFile>;

const UNNAMED: ListedFile = {
  type: 'other',
  inode: 0n,
  ctimeNs: 0n,
  mode: 0,
  mtimeUs: 0,
  bytes: 0,
  diskBytes: 0,
};

/** Follows no link, and leaves all modes as they were. */
export async function listFiles(root: string): Promise<Listing> {
  const [files, pace] = [new Map<string, ListedFile>(), pacer()];
  for await (const { path, stats } of walk(root)) {
    files.set(path, stats ? describe(join(root, path), stats) : { ...UNNAMED });
    if (files.size > MAX_LISTED)
      throw new OutputsRefusedError('output-refused', `it has more than ${MAX_LISTED} writable files`);
    await pace();
  }
  // The walk opens up directories that their owner could not use.
  const opened = [...files].filter(([, { type, mode }]) => type === 'directory' && (mode & 0o700) !== 0o700);
  for (const [path, { mode }] of opened.reverse()) chmodSync(join(root, path), mode);
  return files;
}

/** Waits until the file system's clock has moved on, so that any change to a listed file gives it another change time. */
export async function awaitNextTick(root: string, files: Listing): Promise<void> {
  let latestNs = 0n;
  for (const { ctimeNs } of files.values()) if (ctimeNs > latestNs) latestNs = ctimeNs;
  for (let waitedMs = 0; waitedMs < TICK.longestMs; waitedMs += TICK.pollMs) {
    // The two modes take turns, since a file system may skip a change that changes nothing.
    chmodSync(root, lstatSync(root).mode ^ constants.S_IXOTH);
    if (lstatSync(root, { bigint: true }).ctimeNs > latestNs) return;
    await sleep(TICK.pollMs);
  }
  throw new Error("the clock of the site's file system does not advance");
}

function describe(path: string, cached: BigIntStats): ListedFile {
  const stats = cached.isFile() || cached.isDirectory() ? (revalidated(path) ?? cached) : cached;
  const link = stats.isSymbolicLink() ? readlinkSync(path) : undefined;
  return {
    type: stats.mtimeNs < 0n ? 'other' : typeOf(stats, link),
    inode: stats.ino,
    ctimeNs: stats.ctimeNs,
    mode: Number(stats.mode & 0o7777n),
    mtimeUs: microsecondsOf(stats.mtimeNs),
    bytes: Number(stats.size),
    diskBytes: Number(stats.blocks) * BLOCK_BYTES,
    link,
  };
}

function typeOf(stats: BigIntStats, link: string | undefined): ListedFile['type'] {
  if (link !== undefined) return isUtf8Name(link) ? 'link' : 'other';
  if (stats.isFile()) return 'file';
  return stats.isDirectory() ? 'directory' : 'other';
}

/** NFS may answer `lstat` from a cache that predates a compute node's writes, but asks its server at each `open`. */
function revalidated(path: string): BigIntStats | undefined {
  const [, file] = attempt(() =>
    openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK),
  );
  if (file === null) return undefined;
  try {
    return fstatSync(file, { bigint: true });
  } finally {
    closeSync(file);
  }
}
