import { buffer } from 'node:stream/consumers';
import type { Client, FileEntry } from '@intertie/api';
import { formatSize, UserError } from '@intertie/common';
import type { Blob } from '@intertie/protocol';
import { chunk, sumBy, uniqBy } from 'es-toolkit';
import { pipe } from 'it-pipe';
import pLimit from 'p-limit';
import { Progress } from '../terminal/progress.ts';
import { BATCHES_AT_ONCE, splitBySize } from './batches.ts';
import type { LocalEntry, LocalFile } from './gather.ts';
import { type Chunks, chunksOf, FILES_AT_ONCE, hashOf } from './hash.ts';

const BLOBS_PER_REQUEST = 10_000;
const sizeOf = ({ bytes }: LocalFile): number => bytes;

export interface Hashed {
  entryOf(entry: LocalEntry): FileEntry;
  /** Maps each distinct hash to one file with that content. */
  fileOf: Map<string, LocalFile & Blob>;
}

export async function hashAll(entries: LocalEntry[]): Promise<Hashed> {
  const allFiles = entries.filter((entry) => entry.kind === 'file');
  const files = uniqBy(allFiles, ({ source }) => source);
  const blobOf = new Map<LocalFile['source'], Blob>();
  const fileOf = new Map<string, LocalFile & Blob>();

  const reading = new Progress('reading', sumBy(files, sizeOf), formatSize);
  await pLimit(FILES_AT_ONCE).map(files, async (file) => {
    const blob = await pipe(chunksOf(file.source), (chunks) => reading.count(chunks), hashOf);
    blobOf.set(file.source, blob);
    fileOf.set(blob.hash, { ...file, ...blob });
  });
  reading.clear();
  const entryOf = (entry: LocalEntry): FileEntry => {
    const { path, mode, mtimeUs } = entry;
    if (entry.kind === 'file')
      return { path, mode, mtimeUs, content: blobOf.get(entry.source), executable: entry.executable };
    return { path, mode, mtimeUs, link: entry.kind === 'link' ? entry.target : undefined, executable: false };
  };
  return { entryOf, fileOf };
}

/** Sends the files that the gateway lacks. If they would exceed the quota, this throws before any is sent. */
export async function upload(client: Client, { fileOf }: Hashed): Promise<void> {
  const blobs = [...fileOf.values()].map(({ hash, bytes }) => ({ hash, bytes }));
  const missing: (LocalFile & Blob)[] = [];
  for (const asked of chunk(blobs, BLOBS_PER_REQUEST)) {
    for (const { hash } of await client.missing(asked, sumBy(missing, sizeOf))) {
      const file = fileOf.get(hash);
      if (file) missing.push(file);
    }
  }
  const sending = new Progress('sending', sumBy(missing, sizeOf), formatSize);
  const contentOf = (file: LocalFile): AsyncIterable<Uint8Array> =>
    pipe(chunksOf(file.source), checkLength(file), (chunks) => sending.count(chunks));
  const { batches, large } = splitBySize(missing, sizeOf);
  await pLimit(BATCHES_AT_ONCE).map(batches, async (batch) => {
    const files = [];
    for (const file of batch) files.push({ hash: file.hash, content: await buffer(contentOf(file)) });
    await client.uploadSmall(files);
  });
  await pLimit(FILES_AT_ONCE).map(large, (file) => client.upload(file, contentOf(file)));
  sending.clear();
}

/** Throws if the file's size has changed, since the gateway would wait for ever for the rest of a shrunken file. */
function checkLength({ path, bytes }: LocalFile): (chunks: Chunks) => AsyncIterable<Uint8Array> {
  return async function* (chunks) {
    let read = 0;
    for await (const piece of chunks) {
      read += piece.length;
      if (read > bytes) break;
      yield piece;
    }
    if (read !== bytes)
      throw new UserError(`${path} changed while it was being sent. Submit again once it is complete.`);
  };
}
