import { buffer } from 'node:stream/consumers';
import type { Client, FileEntry } from '@intertie/api';
import { formatSize, UserError } from '@intertie/common';
import type { Blob } from '@intertie/protocol';
import pLimit from 'p-limit';
import { Progress } from '../terminal/progress.ts';
import { BATCHES_AT_ONCE, bySize } from './batches.ts';
import type { LocalEntry, LocalFile } from './gather.ts';
import { chunksOf, FILES_AT_ONCE, hashOf } from './hash.ts';

const BLOBS_PER_QUESTION = 10_000;

function totalBytes(items: { bytes: number }[]): number {
  return items.reduce((sum, { bytes }) => sum + bytes, 0);
}

export interface Hashed {
  /** How to name an entry in a job. */
  entryOf(entry: LocalEntry): FileEntry;
  /** One file for each distinct content, by its hash. */
  fileOf: Map<string, LocalFile & Blob>;
}

export async function hashAll(entries: LocalEntry[]): Promise<Hashed> {
  const limit = pLimit(FILES_AT_ONCE);
  const files = [
    ...new Map(entries.filter((entry) => entry.kind === 'file').map((file) => [file.source, file])).values(),
  ];
  const blobOf = new Map<LocalFile['source'], Blob>();
  const fileOf = new Map<string, LocalFile & Blob>();

  const reading = new Progress('reading', totalBytes(files), formatSize);
  await limit.map(files, async (file) => {
    const blob = await hashOf(reading.through(chunksOf(file.source)));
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

/** Sends the files that the gateway lacks. If they would pass the quota, it says so before the first is sent. */
export async function upload(client: Client, { fileOf }: Hashed): Promise<void> {
  const blobs = [...fileOf.values()].map(({ hash, bytes }) => ({ hash, bytes }));
  const missing: (LocalFile & Blob)[] = [];
  for (let at = 0; at < blobs.length; at += BLOBS_PER_QUESTION) {
    const asked = blobs.slice(at, at + BLOBS_PER_QUESTION);
    for (const { hash } of await client.missing(asked, totalBytes(missing))) {
      const file = fileOf.get(hash);
      if (file) missing.push(file);
    }
  }
  const sending = new Progress('sending', totalBytes(missing), formatSize);
  const { batches, large } = bySize(missing, ({ bytes }) => bytes);
  await pLimit(BATCHES_AT_ONCE).map(batches, async (batch) => {
    const files = [];
    for (const file of batch)
      files.push({ hash: file.hash, content: await buffer(sending.through(unchanged(file))) });
    await client.uploadSmall(files);
  });
  await pLimit(FILES_AT_ONCE).map(large, (file) => client.upload(file, sending.through(unchanged(file))));
  sending.clear();
}

/** The gateway was promised a length, and would wait for ever for a file that has shrunk. */
async function* unchanged({ path, source, bytes }: LocalFile): AsyncGenerator<Uint8Array> {
  let read = 0;
  for await (const chunk of chunksOf(source)) {
    read += chunk.length;
    if (read > bytes) break;
    yield chunk;
  }
  if (read !== bytes)
    throw new UserError(`${path} changed while it was being sent. Submit again once it is complete.`);
}
