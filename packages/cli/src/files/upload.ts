import { buffer } from 'node:stream/consumers';
import { BULK, type Client, type FileEntry } from '@intertie/api';
import { formatSize, UserError } from '@intertie/common';
import type { Blob } from '@intertie/protocol';
import { chunk, sumBy, uniqBy } from 'es-toolkit';
import { pipe } from 'it-pipe';
import pLimit from 'p-limit';
import { Progress } from '../terminal/progress.ts';
import type { LocalEntry, LocalFile } from './gather.ts';
import { type Chunks, chunksOf, FILES_AT_ONCE, hashOf } from './hash.ts';

const BLOBS_PER_REQUEST = 10_000;
const sizeOf = ({ bytes }: { bytes: number }): number => bytes;

/**
 * Yields the content of each wanted hash, in any order. Each `chunks` is read to its end before the next is asked for,
 * so one pass over an archive serves them all. A hash that is yielded twice, or is not wanted, is skipped unread.
 */
export type BlobReader = (wanted: ReadonlySet<string>) => AsyncIterable<{ hash: string; chunks: Chunks }>;

export interface Blobs {
  blobs: Blob[];
  readBlobs: BlobReader;
}

export interface Hashed extends Blobs {
  entryOf(entry: LocalEntry): FileEntry;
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
  const readBlobs: BlobReader = async function* (wanted) {
    for (const [hash, file] of fileOf)
      if (wanted.has(hash)) yield { hash, chunks: checkLength(file)(chunksOf(file.source)) };
  };
  return { entryOf, blobs: [...blobOf.values()], readBlobs };
}

/** Sends the files that the gateway lacks. If they would exceed the quota, this throws before any is sent. */
export async function upload(client: Client, { blobs, readBlobs }: Blobs): Promise<void> {
  const missing = new Map<string, Blob>();
  const distinct = uniqBy(blobs, ({ hash }) => hash);
  for (const asked of chunk(distinct, BLOBS_PER_REQUEST))
    for (const blob of await client.missing(asked, sumBy([...missing.values()], sizeOf)))
      missing.set(blob.hash, blob);
  if (missing.size === 0) return;
  const sending = new Progress('sending', sumBy([...missing.values()], sizeOf), formatSize);
  const batch: { hash: string; content: Uint8Array }[] = [];
  for await (const { hash, chunks } of readBlobs(new Set(missing.keys()))) {
    const blob = missing.get(hash);
    if (!blob) continue;
    missing.delete(hash);
    if (blob.bytes > BULK.fileBytes) await client.upload(blob, sending.count(chunks));
    else batch.push({ hash, content: await buffer(sending.count(chunks)) });
    if (batch.length === BULK.files) await client.uploadSmall(batch.splice(0));
  }
  if (batch.length > 0) await client.uploadSmall(batch);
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
