import { SMALL_FILE_BYTES } from '@intertie/common';
import { type Blob, LIMITS, type SiteId } from '@intertie/protocol';
import pLimit from 'p-limit';
import { type BlobStore, CorruptError } from '../blobs/blob-store.ts';
import type { FileOwner, SpoolSpace } from '../space/spool-space.ts';
import type { AttemptRef, FileSource, Want } from './file-source.ts';

const SMALL_FILES_AT_ONCE = 32;
/** A file this large ends its request. Hashing it takes long, and a sender with more to send would see that as a stall. */
const LAST_IN_REQUEST_FROM_BYTES = 2 ** 28;

export interface Download {
  from: SiteId;
  attempt: AttemptRef;
  blobStore: BlobStore;
  owner: FileOwner;
  signal: AbortSignal;
}

/** Downloads blobs into a store. A blob that several attempts want at once is downloaded once. */
export class Downloader {
  /** The downloads under way, by the path of their blob. Each resolves when it ends, even by failing. */
  readonly #running = new Map<string, Promise<unknown>>();

  constructor(
    private readonly source: Pick<FileSource, 'get'>,
    private readonly space: SpoolSpace,
  ) {}

  /** Downloads the missing blobs that nobody else is downloading, waits for the others, and checks again. */
  async ensure(download: Download, blobs: Blob[]): Promise<void> {
    const { blobStore, signal } = download;
    const runningFor = ({ hash }: Blob): Promise<unknown> | undefined =>
      this.#running.get(blobStore.pathOf(hash));
    let missing = await blobStore.missing(blobs);
    while (missing.length > 0) {
      signal.throwIfAborted();
      const others = new Set(missing.map(runningFor));
      const claimed = missing.filter((blob) => !runningFor(blob));
      const downloading = this.#download(download, claimed);
      const ended = downloading.catch(() => undefined);
      for (const { hash } of claimed) this.#running.set(blobStore.pathOf(hash), ended);
      await downloading.finally(() => {
        for (const { hash } of claimed) this.#running.delete(blobStore.pathOf(hash));
      });
      await Promise.all(others);
      missing = await blobStore.missing(missing);
    }
  }

  async #download(download: Download, claimed: Blob[]): Promise<void> {
    const { blobStore, owner } = download;
    // Another download may have ended between the first check and the claim.
    const byHash = new Map((await blobStore.missing(claimed)).map((blob) => [blob.hash, blob]));
    for (const blobs of inRequests([...byHash.values()])) {
      const wants = await Promise.all(
        blobs.map(async (blob) => ({ blob, offset: await blobStore.partialBytes(blob) })),
      );
      const sizes = wants.map(({ blob, offset }) => ({ bytes: blob.bytes - offset }));
      await this.space.admit(owner, sizes, () => this.#request(download, wants));
    }
  }

  async #request({ from, attempt, blobStore, signal }: Download, wants: Want[]): Promise<void> {
    const limit = pLimit(SMALL_FILES_AT_ONCE);
    const writes: Promise<void>[] = [];
    const receive = (want: Want, chunks: AsyncIterable<Uint8Array>): Promise<void> => {
      if (want.blob.bytes > SMALL_FILE_BYTES) return store(blobStore, want, chunks);
      // A small file is flushed while the next ones are read, so that many files share one disk sync.
      return new Promise((readNextFile, reject) => {
        async function* thenReadNextFile(): AsyncGenerator<Uint8Array> {
          yield* chunks;
          readNextFile();
        }
        const write = limit(store, blobStore, want, thenReadNextFile());
        write.catch(reject);
        writes.push(write);
      });
    };
    await this.source.get(from, attempt, wants, receive, signal).finally(() => Promise.allSettled(writes));
    await Promise.all(writes);
  }
}

async function store(
  blobStore: BlobStore,
  { blob, offset }: Want,
  chunks: AsyncIterable<Uint8Array>,
): Promise<void> {
  try {
    await blobStore.resume(blob, offset, chunks);
  } catch (error) {
    // The part that was here already may be the bad one, so the peer is blamed only for a file that it sent whole.
    throw offset > 0 && error instanceof CorruptError ? new Error('a resumed file must start again') : error;
  }
}

export function* inRequests(blobs: readonly Blob[]): Generator<Blob[]> {
  let request: Blob[] = [];
  for (const blob of blobs) {
    request.push(blob);
    if (request.length < LIMITS.wantsPerRequest && blob.bytes < LAST_IN_REQUEST_FROM_BYTES) continue;
    yield request;
    request = [];
  }
  if (request.length > 0) yield request;
}
