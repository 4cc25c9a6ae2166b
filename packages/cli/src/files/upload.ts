import { Readable } from 'node:stream';
import { ApiError, BULK, type Client } from '@intertie/api';
import { formatSize, UserError } from '@intertie/common';
import { totalBytes } from '@intertie/core';
import type { Blob } from '@intertie/protocol';
import { chunk, sumBy, uniqBy } from 'es-toolkit';
import { retryWhileSending } from '../gateway/retries.ts';
import { Progress } from '../terminal/progress.ts';
import { type Chunks, concat } from './hash.ts';

const BLOBS_PER_QUESTION = 10_000;
/** The gateway holds a batch of small files in memory several times over. */
const BATCH_BYTES = 2 ** 18;
const REQUESTS_AT_ONCE = 4;
/** A file up to this size is held in memory, so that the next one is read while it is on its way. */
const BUFFERED_BYTES = 2 ** 23;

interface BlobContent {
  hash: string;
  chunks: Chunks;
  /** A source that can seek need not read again what an interrupted upload has sent. */
  chunksFrom?(offset: number): Chunks;
}

/**
 * Yields the content of each wanted hash, in any order. Each `chunks` is read to its end before the next is asked for,
 * so one pass over an archive serves them all. A hash that is yielded twice, or is not wanted, is skipped unread.
 */
export type BlobReader = (wanted: ReadonlySet<string>) => AsyncIterable<BlobContent>;

export interface Blobs {
  blobs: Blob[];
  readBlobs: BlobReader;
  /** Called if the gateway finds that some bytes do not match their hash. */
  forgetHashes?(): void;
  /** Larger files are streamed one by one, which is slower and takes less memory. */
  bufferedBytes?: number;
}

/** Sends the files that the gateway lacks. If they would exceed the quota, this throws before any is sent. */
export async function upload(client: Client, files: Blobs): Promise<void> {
  const missing: Blob[] = [];
  const distinct = uniqBy(files.blobs, ({ hash }) => hash);
  for (const asked of chunk(distinct, BLOBS_PER_QUESTION))
    missing.push(...(await retryWhileSending(() => client.missing(asked, totalBytes(missing)))));
  await uploadAll(client, { ...files, blobs: missing });
}

/** Sends distinct files, without asking whether the gateway has them. */
export async function uploadAll(client: Client, files: Blobs): Promise<void> {
  const { blobs, readBlobs, forgetHashes, bufferedBytes = BUFFERED_BYTES } = files;
  if (blobs.length === 0) return;
  const sender = new BlobSender(client, blobs, bufferedBytes);
  try {
    await retryWhileSending((onProgress) => sender.sendRest(readBlobs, onProgress));
  } catch (error) {
    if (error instanceof ApiError && error.status === 400) forgetHashes?.();
    throw error;
  } finally {
    sender.progress.clear();
  }
}

class BlobSender {
  readonly progress: Progress;
  readonly #totalBytes: number;
  /** The files that the gateway has not confirmed yet, by hash. */
  readonly #unsent: Map<string, Blob>;
  /** How much the gateway had of each large file when it was last asked. */
  readonly #offsets = new Map<string, number>();

  constructor(
    private readonly client: Client,
    blobs: Blob[],
    private readonly bufferedBytes: number,
  ) {
    this.#unsent = new Map(blobs.map((blob) => [blob.hash, blob]));
    this.#totalBytes = totalBytes(blobs);
    this.progress = new Progress('sending', this.#totalBytes, formatSize, { logsLines: true });
  }

  /** After a failure this can be called again. */
  async sendRest(readBlobs: BlobReader, onProgress: () => void): Promise<void> {
    const unread = new Map(this.#unsent);
    this.progress.set(this.#totalBytes - totalBytes([...unread.values()]));
    const requests = new Set<Promise<void>>();
    const start = async (blobs: { hash: string }[], request: Promise<void>): Promise<void> => {
      const confirmed = request.then(() => {
        for (const { hash } of blobs) this.#unsent.delete(hash);
        requests.delete(confirmed);
        onProgress();
      });
      // A request that fails stays in the set, and throws when the set is next awaited.
      confirmed.catch(() => undefined);
      requests.add(confirmed);
      if (requests.size >= REQUESTS_AT_ONCE) await Promise.race(requests);
    };
    const batch: { hash: string; content: Uint8Array }[] = [];
    const startBatch = (files = batch.splice(0)): Promise<void> =>
      start(files, this.client.uploadSmall(files));
    try {
      for await (const source of readBlobs(new Set(unread.keys()))) {
        const { hash, chunks } = source;
        const blob = unread.get(hash);
        if (!blob) continue;
        unread.delete(hash);
        if (blob.bytes > this.bufferedBytes) {
          await this.#sendLarge(blob, source, onProgress);
          continue;
        }
        const content = await concat(this.progress.count(chunks));
        if (blob.bytes > BULK.fileBytes) await start([blob], this.client.upload(blob, [content]));
        else batch.push({ hash, content });
        if (batch.length === BULK.files || sumBy(batch, (file) => file.content.length) >= BATCH_BYTES)
          await startBatch();
      }
      if (batch.length > 0) await startBatch();
      await Promise.all(requests);
    } finally {
      await Promise.allSettled(requests);
    }
    if (unread.size > 0) throw new UserError('Some files changed while they were being sent. Submit again.');
  }

  async #sendLarge(blob: Blob, { chunks, chunksFrom }: BlobContent, onProgress: () => void): Promise<void> {
    const offset = await this.client.uploadOffset(blob);
    if (offset > (this.#offsets.get(blob.hash) ?? 0)) onProgress();
    this.#offsets.set(blob.hash, offset);
    this.progress.add(offset);
    const rest = chunksFrom?.(offset) ?? (await skip(offset, chunks));
    await this.client.resumeUpload(blob, offset, this.progress.count(rest));
    this.#unsent.delete(blob.hash);
    onProgress();
  }
}

/** This reads before the request is made, since the gateway would not wait that long for the first byte. */
async function skip(bytes: number, chunks: Chunks): Promise<Chunks> {
  const stream = Readable.from(chunks, { highWaterMark: 1 });
  let position = 0;
  for await (const chunk of stream.iterator({ destroyOnReturn: false })) {
    position += chunk.length;
    if (position <= bytes) continue;
    stream.unshift(chunk.subarray(chunk.length - (position - bytes)));
    return stream;
  }
  return [];
}
