import { createHash, randomUUID } from 'node:crypto';
import { chmodSync, existsSync, linkSync, renameSync, statSync } from 'node:fs';
import { chmod, constants, copyFile, mkdir, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { cloneMode, flush, sizeOf } from '@intertie/common';
import type { Blob } from '@intertie/protocol';
import { Appender } from '../io/appender.ts';
import { type FileHash, followFile, hashFile } from '../io/file-hash.ts';
import type { AdmitCopies } from '../space/spool-space.ts';
import { SizeCounter } from './size-counter.ts';

const CHECKS_PER_TURN = 256;

/** The bytes are not those that their name promised. */
export class CorruptError extends Error {
  override name = 'CorruptError';
}

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export function blobOf(bytes: Uint8Array): Blob {
  return { hash: createHash('sha256').update(bytes).digest('hex'), bytes: bytes.length };
}

/**
 * One supplier's files, each under its SHA-256. A file stands under that name only once it is whole
 * and checked. Until then it lies in `incomingDir`.
 */
export class BlobStore {
  #made: Promise<void> | undefined;

  constructor(
    readonly dir: string,
    private readonly incomingDir: string,
    /** False where a loss in a power cut would be noticed and made good. */
    private readonly durable = true,
    private readonly admitCopies: AdmitCopies = (_files, copy) => copy(false),
    readonly size = new SizeCounter(dir),
    private readonly onUse?: (hash: string) => void,
  ) {}

  /** The same shelf, which says what it is about to look for or to put there. */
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

  async missing(blobs: readonly Blob[]): Promise<Blob[]> {
    const lacking: Blob[] = [];
    for (const [at, blob] of blobs.entries()) {
      if (at % CHECKS_PER_TURN === CHECKS_PER_TURN - 1) await setImmediate();
      if (!(await this.has(blob))) lacking.push(blob);
    }
    return lacking;
  }

  /** How much of it an interrupted `resume` left. */
  async partialBytes(blob: Blob): Promise<number> {
    const bytes = (await sizeOf(this.#partialPath(blob))) ?? 0;
    return bytes > blob.bytes ? 0 : bytes;
  }

  /** Takes the bytes from `offset` on, and keeps them if it is cut short. One call per blob at a time. */
  resume(blob: Blob, offset: number, chunks: Chunks): Promise<void> {
    return this.#receive(this.#partialPath(blob), blob, offset, chunks);
  }

  async put(blob: Blob, chunks: Chunks): Promise<void> {
    await this.#withScratch((scratch) => this.#receive(scratch, blob, 0, chunks));
  }

  /** Takes in a file that nothing writes to any more, without copying it. Its mode and time stay, for a repeat. */
  async importFile(path: string): Promise<Blob> {
    const { size, nlink } = statSync(path);
    // A file with another name could still be changed through that.
    const shared = nlink > 1;
    const blob = { hash: await hashFile(path), bytes: size };
    if (await this.has(blob)) return blob;
    await this.#withScratch(async (scratch) => {
      if (shared)
        await this.admitCopies([blob], (mustClone) => copyFile(path, scratch, cloneMode(mustClone)));
      else await linkOrCopy(path, scratch);
      if (shared) await chmod(scratch, 0o444);
      if (this.durable) await flush(scratch);
      await this.#shelve(scratch, blob);
    });
    return blob;
  }

  /** Gives a file of another shelf a name on this one too. The caller syncs the shelf. */
  async linkFrom(from: BlobStore, blob: Blob): Promise<void> {
    if (await this.has(blob)) return;
    await this.#withScratch(async (scratch) => {
      await linkOrCopy(from.pathOf(blob.hash), scratch);
      const isCopy = (await stat(scratch)).nlink === 1;
      if (isCopy && this.durable) await flush(scratch);
      await this.#shelve(scratch, blob);
    });
  }

  /** Makes every name on the shelf durable. One call covers any number of files. */
  async sync(): Promise<void> {
    await this.#make();
    if (this.durable) await flush(this.dir);
  }

  async #receive(path: string, blob: Blob, offset: number, chunks: Chunks): Promise<void> {
    const file = new Appender(path, offset > 0, blob.bytes - offset);
    let hash: FileHash | undefined;
    let bytes = offset;
    try {
      hash = await followFile(path, offset, blob.bytes);
      for await (const chunk of chunks) {
        bytes += chunk.length;
        if (bytes > blob.bytes) break;
        await file.write(chunk);
        hash.update(chunk, offset + file.writtenBytes);
      }
      if (bytes === blob.bytes) await file.finish(this.durable);
      if (bytes !== blob.bytes || (await hash.digest()) !== blob.hash) {
        await rm(path);
        throw new CorruptError(`the bytes sent for ${blob.hash.slice(0, 12)} do not match that hash`);
      }
    } finally {
      await Promise.all([file.close(), hash?.close()]);
    }
    await this.#shelve(path, blob);
    chmodSync(this.pathOf(blob.hash), 0o444);
  }

  async #shelve(path: string, { hash, bytes }: Blob): Promise<void> {
    this.onUse?.(hash);
    await this.#make();
    const counts = this.size.isRunning && !existsSync(this.pathOf(hash));
    renameSync(path, this.pathOf(hash));
    if (counts) this.size.add(bytes);
  }

  async #withScratch(use: (path: string) => Promise<void>): Promise<void> {
    const path = join(this.incomingDir, randomUUID());
    await use(path).finally(() => existsSync(path) && rm(path, { recursive: true, force: true }));
  }

  #make(): Promise<void> {
    this.#made ??= mkdir(this.dir, { recursive: true })
      .then((created) => (created && this.durable ? flush(dirname(this.dir)) : undefined))
      .catch((error) => {
        this.#made = undefined;
        throw error;
      });
    return this.#made;
  }

  #partialPath({ hash }: Blob): string {
    return join(this.incomingDir, `${basename(this.dir)}-${hash}`);
  }
}

/** Links fail across file systems, and past some 65,000 names for one file. */
async function linkOrCopy(from: string, to: string): Promise<void> {
  try {
    linkSync(from, to);
  } catch {
    await copyFile(from, to, constants.COPYFILE_FICLONE);
  }
}
