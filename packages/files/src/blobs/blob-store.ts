import { createHash, randomUUID } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  existsSync,
  linkSync,
  openSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { chmod, constants, copyFile, mkdir, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { cloneMode, flush, sizeOf } from '@intertie/common';
import type { Blob } from '@intertie/protocol';
import { pipe } from 'it-pipe';
import { hashFile, hashWritten } from '../io/file-hash.ts';
import { appendTo, type Chunks, inBlocks, type Stage } from '../io/write-chunks.ts';
import type { AdmitCopies } from '../space/spool-space.ts';
import { SizeCounter } from './size-counter.ts';

/** Looking for a file is synchronous, so `missing` yields to the event loop after this many checks. */
export const CHECKS_PER_TURN = 256;

/** The bytes do not match their hash, or a manifest does not match what was declared for it. */
export class CorruptError extends Error {
  override name = 'CorruptError';
}

export function blobOf(bytes: Uint8Array): Blob {
  return { hash: createHash('sha256').update(bytes).digest('hex'), bytes: bytes.length };
}

/**
 * The files of one user or one site, each named by its SHA-256. A file gets that name only once it is complete
 * and checked. Until then it lies in `incomingDir`.
 */
export class BlobStore {
  #dirCreated: Promise<void> | undefined;

  constructor(
    readonly dir: string,
    private readonly incomingDir: string,
    /** A durable store flushes its files. That is needless where a loss in a power cut would be noticed and repaired. */
    private readonly durable = true,
    private readonly admitCopies: AdmitCopies = (_files, copy) => copy(false),
    readonly size = new SizeCounter(dir),
    private readonly onUse?: (hash: string) => void,
  ) {}

  /** Returns a view of this store that calls `onUse` just before it looks for a blob or adds one. */
  watched(onUse: (hash: string) => void): BlobStore {
    return new BlobStore(this.dir, this.incomingDir, this.durable, this.admitCopies, this.size, onUse);
  }

  pathOf(hash: string): string {
    return join(this.dir, hash);
  }

  async has({ hash, bytes }: Blob): Promise<boolean> {
    this.onUse?.(hash);
    return (await sizeOf(this.pathOf(hash))) === bytes;
  }

  async missing(blobs: Iterable<Blob>): Promise<Blob[]> {
    const missing: Blob[] = [];
    let checks = 0;
    for (const blob of blobs) {
      if (++checks % CHECKS_PER_TURN === 0) await setImmediate();
      if (!(await this.has(blob))) missing.push(blob);
    }
    return missing;
  }

  /** Returns how many bytes of the blob an interrupted `resume` has already written. */
  async partialBytes(blob: Blob): Promise<number> {
    const bytes = (await sizeOf(this.#partialPath(blob))) ?? 0;
    return bytes > blob.bytes ? 0 : bytes;
  }

  /** The blobs whose interrupted downloads lie in `incomingDir`, given the names in that directory. */
  partialsAmong(names: readonly string[]): { path: string; hash: string }[] {
    const prefix = `${basename(this.dir)}-`;
    return names
      .filter((name) => name.startsWith(prefix))
      .map((name) => ({ path: join(this.incomingDir, name), hash: name.slice(prefix.length) }));
  }

  /** Receives the bytes from `offset` on, and keeps them if it is interrupted. Calls for one blob must not overlap. */
  resume(blob: Blob, offset: number, chunks: Chunks): Promise<void> {
    return this.#receive(this.#partialPath(blob), blob, offset, chunks);
  }

  async put(blob: Blob, chunks: Chunks): Promise<void> {
    await this.#withTempFile((temp) => this.#receive(temp, blob, 0, chunks));
  }

  /** The same for a small file that is in memory. For thousands of those, the pipeline of `put` would cost the most. */
  async putSmall(blob: Blob, content: Uint8Array): Promise<void> {
    if (blobOf(content).hash !== blob.hash) throw mismatchOf(blob);
    await this.#withTempFile(async (temp) => {
      writeFileSync(temp, content, { mode: 0o444 });
      if (this.durable) await flush(temp);
      await this.#commit(temp, blob);
    });
  }

  /** Adds a finished file as a hard link. The file keeps its mode and time, so the call can be repeated after a crash. */
  async importFile(path: string): Promise<Blob> {
    const { size, nlink } = statSync(path);
    const blob = { hash: await hashFile(path), bytes: size };
    if (await this.has(blob)) return blob;
    await this.#withTempFile(async (temp) => {
      // A file with a second hard link could still be changed through that link, so it is copied.
      if (nlink > 1) {
        await this.admitCopies([blob], (mustClone) => copyFile(path, temp, cloneMode(mustClone)));
        await chmod(temp, 0o444);
      } else await linkOrCopy(path, temp);
      if (this.durable) await flush(temp);
      await this.#commit(temp, blob);
    });
    return blob;
  }

  /** Adds a blob of another store, as a hard link if possible. The caller calls `sync` afterwards. */
  async linkFrom(from: BlobStore, blob: Blob): Promise<void> {
    if (await this.has(blob)) return;
    await this.#withTempFile(async (temp) => {
      await linkOrCopy(from.pathOf(blob.hash), temp);
      const isCopy = (await stat(temp)).nlink === 1;
      if (isCopy && this.durable) await flush(temp);
      await this.#commit(temp, blob);
    });
  }

  /** Makes the names of all added blobs survive a power cut. One call covers any number of files. */
  async sync(): Promise<void> {
    await this.#createDir();
    if (this.durable) await flush(this.dir);
  }

  async #receive(path: string, blob: Blob, offset: number, chunks: Chunks): Promise<void> {
    const file = openSync(path, offset > 0 ? 'a+' : 'w+', 0o600);
    try {
      const hash = await pipe(
        chunks,
        checkLength(blob, offset),
        inBlocks(blob.bytes - offset),
        appendTo(file, this.durable),
        hashWritten({ path, file, offset, bytes: blob.bytes }),
      );
      if (hash !== blob.hash) throw mismatchOf(blob);
    } catch (error) {
      if (error instanceof CorruptError) await rm(path);
      throw error;
    } finally {
      closeSync(file);
    }
    await this.#commit(path, blob);
    chmodSync(this.pathOf(blob.hash), 0o444);
  }

  async #commit(path: string, { hash, bytes }: Blob): Promise<void> {
    this.onUse?.(hash);
    await this.#createDir();
    const isNew = this.size.isCounting && !existsSync(this.pathOf(hash));
    renameSync(path, this.pathOf(hash));
    if (isNew) this.size.add(bytes);
  }

  async #withTempFile(use: (path: string) => Promise<void>): Promise<void> {
    const path = join(this.incomingDir, randomUUID());
    await use(path).finally(() => existsSync(path) && rm(path, { recursive: true, force: true }));
  }

  #createDir(): Promise<void> {
    this.#dirCreated ??= mkdir(this.dir, { recursive: true })
      .then((created) => (created && this.durable ? flush(dirname(this.dir)) : undefined))
      .catch((error) => {
        this.#dirCreated = undefined;
        throw error;
      });
    return this.#dirCreated;
  }

  #partialPath({ hash }: Blob): string {
    return join(this.incomingDir, `${basename(this.dir)}-${hash}`);
  }
}

function mismatchOf({ hash }: Blob): CorruptError {
  return new CorruptError(`the bytes sent for ${hash.slice(0, 12)} do not match that hash`);
}

/** Fails as soon as there are more bytes than the blob has, so that a sender cannot fill the disk. */
function checkLength(blob: Blob, offset: number): Stage {
  return async function* (chunks) {
    let bytes = offset;
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > blob.bytes) break;
      yield chunk;
    }
    if (bytes !== blob.bytes) throw mismatchOf(blob);
  };
}

/** A hard link fails across file systems, and for a file that has about 65,000 links already. */
async function linkOrCopy(from: string, to: string): Promise<void> {
  try {
    linkSync(from, to);
  } catch {
    await copyFile(from, to, constants.COPYFILE_FICLONE);
  }
}
