// Finds what a traced task changed in its writable mounts, and stores the files that it wrote.
import { chmodSync } from 'node:fs';
import { join, posix } from 'node:path';
import { formatSize } from '@intertie/common';
import {
  type Blob,
  LIMITS,
  type ManifestEntry,
  parentsOf,
  type SideEffect,
  type Trace,
} from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import pLimit from 'p-limit';
import type { BlobStore } from '../blobs/blob-store.ts';
import { hashFile } from '../io/file-hash.ts';
import { readChunkAt } from '../io/read-chunks.ts';
import { OutputsRefusedError } from './changes.ts';
import type { ListedFile, Listing } from './listing.ts';

const FILES_AT_ONCE = 8;
const PERMISSIONS = 0o777;

export type Differences = Pick<Trace, 'written' | 'removed' | 'sideEffects'>;

export interface FinishedCopies {
  root: string;
  before: Listing;
  after: Listing;
  maxBytes: number;
}

/** Throws an `OutputsRefusedError` if the changes are too many or too large. It is safe to repeat. */
export async function storeDifferences(copies: FinishedCopies, blobStore: BlobStore): Promise<Differences> {
  const { root, before, after, maxBytes } = copies;
  const changed = [...after].filter(([path, now]) => mayDiffer(before.get(path), now));
  const sideEffects = sideEffectsOf(copies, changed);
  // Such a result cannot be used, so none of it is sent.
  if (sideEffects.length > 0) return { written: [], removed: [], sideEffects };
  const removed = removedPaths(copies);
  // One place among the outputs is the trace's.
  if (Math.max(changed.length, removed.length) >= LIMITS.filesPerSet)
    throw new OutputsRefusedError('output-refused', `it changed ${LIMITS.filesPerSet} files or more`);
  for (const [path, now] of changed) openUp(copies, path, now);

  const limit = pLimit(FILES_AT_ONCE);
  const isSame = await limit.map(changed, ([path, now]) => isAsGiven(copies, path, now));
  const written = new Map(changed.filter((_, at) => !isSame[at]));
  const unsent = await stillUnsent(copies, written);
  const firstNames = firstNamesOf(after, written);
  const isStored = (path: string, { type, inode }: ListedFile): boolean =>
    type === 'file' && !unsent.has(path) && firstNames.get(inode) === path;
  const stored = [...written].filter(([path, now]) => isStored(path, now));
  if (sumBy(stored, ([, { bytes }]) => bytes) > maxBytes)
    throw new OutputsRefusedError(
      'disk-limit',
      `it wrote more than the ${formatSize(maxBytes)} that the limit leaves`,
    );
  const blobs = new Map<bigint, Blob>();
  await limit.map(stored, async ([path, { inode }]) =>
    blobs.set(inode, await blobStore.importFile(join(root, path))),
  );

  const contentOf = (path: string, { inode, bytes }: ListedFile): Partial<ManifestEntry> => {
    const first = firstNames.get(inode) ?? path;
    const hash = written.has(first) ? blobs.get(inode)?.hash : before.get(first)?.hash;
    if (hash === undefined) return { unsentBytes: bytes };
    return { content: { hash, bytes }, hardLink: first === path ? undefined : first };
  };
  const entries = [...written].map(([path, now]) => ({
    ...entryOf(path, now),
    ...(now.type === 'file' && contentOf(path, now)),
  }));
  return { written: entries.sort((a, b) => (a.path < b.path ? -1 : 1)), removed, sideEffects };
}

function entryOf(path: string, { type, mode, mtimeUs, link }: ListedFile): ManifestEntry {
  const executable = type === 'file' && (mode & 0o100) !== 0;
  return { path, executable, mode: type === 'link' ? undefined : mode, mtimeUs, link };
}

/** A task can set a file's modification time back, but not its change time. A directory has no bytes to hide. */
function mayDiffer(was: ListedFile | undefined, now: ListedFile): boolean {
  return !was || !looksAlike(was, now) || (now.type === 'file' && was.ctimeNs !== now.ctimeNs);
}

function looksAlike(was: ListedFile, now: ListedFile): boolean {
  const fields = ['type', 'inode', 'mode', 'mtimeUs', 'link'] as const;
  return (
    fields.every((field) => was[field] === now[field]) && (now.type !== 'file' || was.bytes === now.bytes)
  );
}

/** A file's change time also moves when it gains or loses another name. */
async function isAsGiven({ root, before }: FinishedCopies, path: string, now: ListedFile): Promise<boolean> {
  const was = before.get(path);
  return was?.hash !== undefined && looksAlike(was, now) && (await hashFile(join(root, path))) === was.hash;
}

function sideEffectsOf({ before, after }: FinishedCopies, changed: [string, ListedFile][]): SideEffect[] {
  // A mount moves with its directory, and what it shows is not in the listing.
  const moved = [...before].filter(
    ([path, { holdsMount, inode }]) => holdsMount && after.get(path)?.inode !== inode,
  );
  const subjects = [
    ...moved.map(([path]) => `rename /${path}`),
    ...changed.flatMap(([path, { type, mode }]) => {
      if (type === 'other') return `mknod /${path}`;
      return mode > PERMISSIONS ? `chmod /${path}` : [];
    }),
  ];
  return subjects.slice(0, LIMITS.sideEffectsPerTrace).map((subject) => ({
    kind: 'system-call',
    subject: subject.slice(0, LIMITS.detailChars),
  }));
}

function removedPaths({ before, after }: FinishedCopies): string[] {
  const isGone = (path: string): boolean => before.get(path)?.type !== after.get(path)?.type;
  const outermost = [...before.keys()].filter((path) => isGone(path) && !isGone(posix.dirname(path)));
  return outermost.map((path) => `/${path}`).sort();
}

/** The task may have left a file unreadable. The listing keeps the modes that it chose. */
function openUp({ root, after }: FinishedCopies, path: string, { type, mode }: ListedFile): void {
  if (type !== 'file') return;
  for (const parent of parentsOf(path))
    if (((after.get(parent)?.mode ?? 0) & 0o100) === 0) chmodSync(join(root, parent), 0o700);
  if ((mode & 0o400) === 0) chmodSync(join(root, path), mode | 0o400);
}

/** The unsent files that were moved, touched or added to. Their holes stand for the origin's bytes, and may be huge. */
async function stillUnsent(
  { root, before }: FinishedCopies,
  written: Map<string, ListedFile>,
): Promise<Set<string>> {
  const given = new Map([...before.values()].filter((was) => was.isUnsent).map((was) => [was.inode, was]));
  const unsent = new Set<string>();
  for (const [path, { type, inode, bytes, diskBytes }] of written) {
    const was = given.get(inode);
    if (type !== 'file' || !was || bytes < was.bytes || diskBytes - was.diskBytes >= was.bytes) continue;
    // A file that was written anew takes little room too, on a file system that compresses.
    const start = await readChunkAt(join(root, path), 0);
    if (start.subarray(0, was.bytes).every((byte) => byte === 0)) unsent.add(path);
  }
  return unsent;
}

/** The name that a file's other names are hard links to: one that is as it was given, or else the first. */
function firstNamesOf(after: Listing, written: Map<string, ListedFile>): Map<bigint, string> {
  const names = new Map<bigint, string>();
  for (const [path, { inode }] of written)
    if (path < (names.get(inode) ?? `${path}/`)) names.set(inode, path);
  for (const [path, { inode }] of after) if (names.has(inode) && !written.has(path)) names.set(inode, path);
  return names;
}
