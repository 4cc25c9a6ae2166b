import { createHash } from 'node:crypto';
import { closeSync, openSync, statSync } from 'node:fs';
import { hashThread } from './hash-thread.ts';
import { readChunks } from './read-chunks.ts';

/** Below this, starting the thread would take longer than the hash. */
export const THREAD_FROM_BYTES = 2 ** 24;
/** Files take turns on the thread, so that a huge one holds up no other. */
const SLICE_BYTES = 2 ** 22;

/** The SHA-256 of a file that is being written. */
export interface FileHash {
  /** Call it with each new chunk, and with how much of the file can be read by now. */
  update(chunk: Uint8Array, readableBytes: number): void;
  /** Call it once all of the file can be read. */
  digest(): Promise<string>;
  close(): Promise<void>;
}

/** For a file that is to have `bytes`, and has the first `offset` of them already. */
export async function followFile(path: string, offset: number, bytes: number): Promise<FileHash> {
  if (bytes >= THREAD_FROM_BYTES) return new TrailingHash(path, bytes);
  const hash = createHash('sha256');
  if (offset > 0) for await (const chunk of readChunks(path)) hash.update(chunk);
  return {
    update: (chunk) => void hash.update(chunk),
    digest: async () => hash.digest('hex'),
    close: async () => undefined,
  };
}

export async function hashFile(path: string): Promise<string> {
  const { size } = statSync(path);
  const hash = await followFile(path, size, size);
  return hash.digest().finally(() => hash.close());
}

/** Has the thread read the file behind its writer, so that the writer never waits for it. */
class TrailingHash implements FileHash {
  readonly #file: number;
  #askedBytes = 0;
  #isOver = false;
  #hashing: Promise<string | undefined> = Promise.resolve(undefined);

  constructor(
    path: string,
    private readonly bytes: number,
  ) {
    this.#file = openSync(path, 'r');
  }

  update(_chunk: Uint8Array, readableBytes: number): void {
    this.#askUpTo(readableBytes);
  }

  async digest(): Promise<string> {
    this.#askUpTo(this.bytes);
    await this.#hashing;
    return (await this.#end(this.bytes)) as string;
  }

  async close(): Promise<void> {
    if (!this.#isOver) await this.#end(this.#askedBytes).catch(() => undefined);
    closeSync(this.#file);
  }

  #askUpTo(readableBytes: number): void {
    for (; this.#askedBytes + SLICE_BYTES <= readableBytes; this.#askedBytes += SLICE_BYTES) {
      const slice = {
        file: this.#file,
        from: this.#askedBytes,
        to: this.#askedBytes + SLICE_BYTES,
        isLast: false,
      };
      this.#hashing = this.#hashing.then(() => (this.#isOver ? undefined : hashThread.add(slice)));
      this.#hashing.catch(() => undefined);
    }
  }

  async #end(to: number): Promise<string | undefined> {
    this.#isOver = true;
    await this.#hashing;
    return hashThread.add({ file: this.#file, from: this.#askedBytes, to, isLast: true });
  }
}
