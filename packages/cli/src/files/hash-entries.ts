import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FileEntry } from '@intertie/api';
import { formatSize, microsecondsOf, UserError } from '@intertie/common';
import type { Blob } from '@intertie/protocol';
import { sumBy, uniqBy } from 'es-toolkit';
import pLimit from 'p-limit';
import { Progress } from '../terminal/progress.ts';
import { holdsPrivateKey } from './credentials.ts';
import { type FileIndex, indexOfInputs } from './file-index.ts';
import { revalidated, stampOf } from './file-version.ts';
import { type Chunks, chunksOf, FILES_AT_ONCE, hashOf } from './hash.ts';
import type { LocalEntry, LocalFile } from './local-entry.ts';
import type { BlobReader, Blobs } from './upload.ts';

/** Files within these limits are read again sooner than their versions settle. */
const QUICK_TO_READ = { files: 100, bytes: 2 ** 20 };
/** The index is saved this often, so that an interrupted command does not lose hours of reading. */
const SAVE_EVERY_MS = 10_000;

export interface Hashed extends Blobs {
  entryOf(entry: LocalEntry): FileEntry;
  /** Whether each file's hash holds for as long as the version that its entry gives. */
  isSettled: boolean;
}

interface Reading {
  content: Blob;
  mtimeUs: number | undefined;
  isSettled: boolean;
}

/** Finds the hash of each file, and reads only those that the index lacks. */
export async function hashAll(
  entries: LocalEntry[],
  index = indexOfInputs(),
  { mustSettle = false } = {},
): Promise<Hashed> {
  const allFiles = entries.filter((entry) => entry.kind === 'file');
  const files = uniqBy(allFiles, ({ source }) => source);
  const readings = new Map<LocalFile['source'], Reading>();
  for (const { source, version, bytes, mtimeUs } of files) {
    const hash = typeof source === 'string' && index.hashOf(source, version);
    if (hash) readings.set(source, { content: { hash, bytes }, mtimeUs, isSettled: true });
  }

  const unknown = files.filter(({ source }) => !readings.has(source));
  const bytes = sumBy(unknown, (file) => file.bytes);
  if (mustSettle || unknown.length > QUICK_TO_READ.files || bytes > QUICK_TO_READ.bytes)
    await settle(unknown);
  const progress = new Progress('reading', bytes, formatSize, { logsLines: true });
  let savedAtMs = performance.now();
  try {
    await pLimit(FILES_AT_ONCE).map(unknown, async (file) => {
      readings.set(file.source, await read(file, index, progress));
      if (performance.now() - savedAtMs < SAVE_EVERY_MS) return;
      index.save();
      savedAtMs = performance.now();
    });
  } finally {
    index.save();
    progress.clear();
  }

  const readingOf = ({ source }: LocalFile): Reading => readings.get(source) as Reading;
  const entryOf = (entry: LocalEntry): FileEntry => {
    const { path, mode, mtimeUs } = entry;
    if (entry.kind !== 'file')
      return {
        path,
        mode,
        mtimeUs,
        link: entry.kind === 'link' ? entry.target : undefined,
        executable: false,
      };
    const reading = readingOf(entry);
    return { path, mode, mtimeUs: reading.mtimeUs, content: reading.content, executable: entry.executable };
  };
  const readBlobs: BlobReader = async function* (wanted) {
    for (const file of files) {
      const { content } = readingOf(file);
      const chunksFrom = (offset: number): Chunks => readAgain(file, content, offset);
      if (wanted.has(content.hash)) yield { hash: content.hash, chunks: chunksFrom(0), chunksFrom };
    }
  };
  return {
    entryOf,
    blobs: files.map((file) => readingOf(file).content),
    readBlobs,
    forgetHashes: () => index.discard(),
    isSettled: files.every((file) => readingOf(file).isSettled),
  };
}

async function settle(files: LocalFile[]): Promise<void> {
  const untilMs = files.reduce((latest, { version }) => Math.max(latest, version?.settlesAtMs ?? 0), 0);
  // A timer may fire a little early.
  while (performance.now() < untilMs) await sleep(untilMs - performance.now());
}

async function read(file: LocalFile, index: FileIndex, progress: Progress): Promise<Reading> {
  const { source, version } = file;
  if (typeof source !== 'string')
    return { content: await hashOf([source]), mtimeUs: file.mtimeUs, isSettled: true };
  const startedAtMs = performance.now();
  const before = revalidated(source, statSync(source, { bigint: true }));
  const chunks = chunksOf(source);
  const content = await hashOf(progress.count(chunks));
  const after = statSync(source, { bigint: true });
  if (after.mtimeNs !== before.mtimeNs || after.size !== before.size) throw changed(file, 'read');
  const isSettled = version?.stamp === stampOf(after) && startedAtMs >= version.settlesAtMs;
  const isKey = Array.isArray(chunks) && chunks.some(holdsPrivateKey);
  if (isSettled && !isKey) index.add(source, version, content.hash);
  return { content, mtimeUs: microsecondsOf(after.mtimeNs), isSettled };
}

/** Throws if the file's size has changed, since the gateway would wait for ever for the rest of a shrunken file. */
async function* readAgain(file: LocalFile, { bytes }: Blob, offset: number): AsyncGenerator<Uint8Array> {
  let readBytes = offset;
  for await (const chunk of chunksOf(file.source, offset)) {
    readBytes += chunk.length;
    if (readBytes > bytes) break;
    yield chunk;
  }
  if (readBytes !== bytes) throw changed(file, 'sent');
}

function changed({ source, path }: LocalFile, action: string): UserError {
  const name = typeof source === 'string' ? source : path;
  return new UserError(`${name} changed while it was being ${action}. Submit again once it is complete.`);
}
