import { readdir, rm } from 'node:fs/promises';
import { HASH_CHARS, sizeOf } from '@intertie/common';
import type { BlobStores } from '@intertie/files';
import type { Blob } from '@intertie/protocol';
import { RequestError } from '../util/request-error.ts';

/** Keeps what has arrived of a large file when its upload is interrupted, so that a later upload can go on from there. */
export class PartialUploads {
  /** The uploads under way, by user and hash. Their promises never reject. */
  readonly #writing = new Map<string, Promise<unknown>>();

  constructor(private readonly blobStores: BlobStores) {}

  /** How much of the file is here, once no other request is writing it. */
  async offsetOf(user: string, blob: Blob): Promise<number> {
    const key = keyOf(user, blob.hash);
    while (this.#writing.has(key)) await this.#writing.get(key);
    const blobStore = this.blobStores.inputs({ kind: 'user', name: user });
    return (await blobStore.has(blob)) ? blob.bytes : blobStore.partialBytes(blob);
  }

  async append(user: string, blob: Blob, offset: number, chunks: AsyncIterable<Uint8Array>): Promise<void> {
    const key = keyOf(user, blob.hash);
    if (this.#writing.has(key)) throw wrongOffset();
    const writing = this.#append(user, blob, offset, chunks).finally(() => this.#writing.delete(key));
    this.#writing.set(
      key,
      writing.catch(() => undefined),
    );
    await writing;
  }

  /** The size of the user's interrupted uploads, apart from that of `hash`. */
  async idleBytes(user: string, hash: string): Promise<number> {
    let bytes = 0;
    for (const path of await this.#idlePaths(user, hash)) bytes += (await sizeOf(path)) ?? 0;
    return bytes;
  }

  async removeIdle(user: string, exceptHash?: string): Promise<void> {
    for (const path of await this.#idlePaths(user, exceptHash)) await rm(path, { force: true });
  }

  async #append(user: string, blob: Blob, offset: number, chunks: AsyncIterable<Uint8Array>): Promise<void> {
    const blobStore = this.blobStores.inputs({ kind: 'user', name: user });
    if (offset === blob.bytes && (await blobStore.has(blob))) return;
    if (offset !== (await blobStore.partialBytes(blob))) throw wrongOffset();
    await blobStore.resume(blob, offset, chunks);
  }

  async #idlePaths(user: string, exceptHash: string | undefined): Promise<string[]> {
    const names = await readdir(this.blobStores.incomingDir);
    return (
      this.blobStores
        .inputs({ kind: 'user', name: user })
        .partialsAmong(names)
        // The files of a user called "ada-b" have the prefix of "ada" too.
        .filter(({ hash }) => hash.length === HASH_CHARS && hash !== exceptHash)
        .filter(({ hash }) => !this.#writing.has(keyOf(user, hash)))
        .map(({ path }) => path)
    );
  }
}

function keyOf(user: string, hash: string): string {
  return `${user}/${hash}`;
}

function wrongOffset(): RequestError {
  return new RequestError('conflict', 'The upload of this file is at another offset. Ask for it again.');
}
