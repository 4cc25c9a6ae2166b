import { chmodSync, copyFileSync, lutimesSync, mkdirSync, symlinkSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { cloneMode, fileTimeOf, flush, SMALL_FILE_BYTES } from '@intertie/common';
import type { AdmitCopies, BlobStore } from '@intertie/files';
import { isDirectory, type ManifestEntry } from '@intertie/protocol';
import { chunk, partition, uniq } from 'es-toolkit';
import pLimit from 'p-limit';

const FILES_AT_ONCE = 16;
/** The event loop gets a turn after this many synchronous steps. */
const STEPS_PER_BATCH = 64;

export interface CopyOptions {
  /** The umask sets the mode of an entry that has none of its own. */
  umask: number;
  /** Whether the copies must survive a power cut. */
  durable: boolean;
  admit: AdmitCopies;
}

/** A copy is always readable by its owner, since it may have to be copied again or compared. */
export function modeOf(entry: ManifestEntry, umask: number): number {
  const usual = entry.executable || isDirectory(entry) ? 0o777 : 0o666;
  return (entry.mode ?? usual & ~umask) | (isDirectory(entry) ? 0o500 : 0o400);
}

/**
 * Makes the entries beneath `root`, as reflinks where the file system has them. A hard link would not do:
 * it shares its mode and its time, and gzip refuses a file that has two names.
 */
export function copyEntries(
  entries: readonly ManifestEntry[],
  blobStore: BlobStore,
  root: string,
  options: CopyOptions,
): Promise<void> {
  return options.admit(sizesOf(entries), (mustClone) =>
    makeEntries(entries, blobStore, root, options, cloneMode(mustClone)),
  );
}

export function sizesOf(entries: readonly ManifestEntry[]): { bytes: number }[] {
  return entries.map(({ content }) => ({ bytes: content?.bytes ?? 0 }));
}

async function makeEntries(
  entries: readonly ManifestEntry[],
  blobStore: BlobStore,
  root: string,
  { umask, durable }: CopyOptions,
  copyMode: number,
): Promise<void> {
  const [directories, leaves] = partition(entries, (entry) => isDirectory(entry));
  const parents = [...directories.map(({ path }) => path), ...leaves.map(({ path }) => dirname(path))];
  await inBatches(uniq(parents), (path) => mkdirSync(join(root, path), { recursive: true }));

  const files = leaves.flatMap(({ path, content }) =>
    content ? { from: blobStore.pathOf(content.hash), to: join(root, path), bytes: content.bytes } : [],
  );
  const [small, large] = partition(files, ({ bytes }) => bytes <= SMALL_FILE_BYTES);
  await inBatches(small, ({ from, to }) => copyFileSync(from, to, copyMode));
  await pLimit(FILES_AT_ONCE).map(large, ({ from, to }) => copyFile(from, to, copyMode));

  // Directories come last, since filling one changes its time, and its mode may forbid that.
  await inBatches([...leaves, ...directories], (entry) => {
    const path = join(root, entry.path);
    if (entry.link === undefined) chmodSync(path, modeOf(entry, umask));
    else symlinkSync(entry.link, path);
    if (entry.mtimeUs !== undefined) lutimesSync(path, new Date(), fileTimeOf(entry.mtimeUs));
  });
  if (durable) await pLimit(FILES_AT_ONCE).map(files, ({ to }) => flush(to));
}

async function inBatches<Item>(items: Item[], step: (item: Item) => void): Promise<void> {
  for (const [at, batch] of chunk(items, STEPS_PER_BATCH).entries()) {
    if (at > 0) await setImmediate();
    for (const item of batch) step(item);
  }
}
