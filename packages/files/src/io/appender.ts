import { closeSync, fdatasync, fsync, openSync, writeFile, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { SMALL_FILE_BYTES } from '@intertie/common';
import { noteSpent } from './spent-chunks.ts';

const MAX_BLOCK_BYTES = 2 ** 21;
/** Flushing as it goes leaves little to wait for at the end. */
const FLUSH_EVERY_BYTES = 2 ** 25;

const [write, flushData, flushAll] = [promisify(writeFile), promisify(fdatasync), promisify(fsync)];

/**
 * Writes a file as its chunks come. One block is filled while the disk takes the other, so that no
 * chunk is kept waiting: one that lives long can be freed only by a full garbage collection.
 */
export class Appender {
  readonly #file: number;
  readonly #blockBytes: number;
  #filling: Buffer | undefined;
  #spare: Buffer | undefined;
  #filledBytes = 0;
  #bytes = 0;
  #writtenBytes = 0;
  #unflushedBytes = 0;
  #writing: Promise<void> = Promise.resolve();
  #flushing: Promise<void> = Promise.resolve();

  constructor(path: string, continues: boolean, expectedBytes: number) {
    this.#blockBytes = Math.min(Math.max(expectedBytes, SMALL_FILE_BYTES), MAX_BLOCK_BYTES);
    this.#file = openSync(path, continues ? 'a' : 'w', 0o600);
  }

  /** How much has reached the file, for a reader that follows. */
  get writtenBytes(): number {
    return this.#writtenBytes;
  }

  /** A failure may show only at a later call. */
  async write(chunk: Uint8Array): Promise<void> {
    this.#bytes += chunk.length;
    if (this.#bytes <= SMALL_FILE_BYTES) {
      writeFileSync(this.#file, chunk);
      this.#writtenBytes += chunk.length;
      return;
    }
    for (let at = 0; at < chunk.length; ) {
      const part = chunk.subarray(at, at + this.#blockBytes - this.#filledBytes);
      this.#filling ??= Buffer.allocUnsafe(this.#blockBytes);
      this.#filling.set(part, this.#filledBytes);
      this.#filledBytes += part.length;
      at += part.length;
      if (this.#filledBytes === this.#blockBytes) await this.#writeBlock();
    }
    noteSpent(chunk.length);
  }

  async finish(durably: boolean): Promise<void> {
    await this.#writeBlock();
    await Promise.all([this.#writing, this.#flushing]);
    if (durably) await flushAll(this.#file);
  }

  /** What came before a cut is written too, so that it need not come again. */
  async close(): Promise<void> {
    await this.#writeBlock().catch(() => undefined);
    await Promise.allSettled([this.#writing, this.#flushing]);
    closeSync(this.#file);
  }

  async #writeBlock(): Promise<void> {
    await this.#writing;
    if (!this.#filling || this.#filledBytes === 0) return;
    this.#writing = awaitedLater(this.#append(this.#filling.subarray(0, this.#filledBytes)));
    this.#unflushedBytes += this.#filledBytes;
    [this.#filling, this.#spare, this.#filledBytes] = [this.#spare, this.#filling, 0];
    if (this.#unflushedBytes < FLUSH_EVERY_BYTES) return;
    await this.#flushing;
    this.#flushing = awaitedLater(flushData(this.#file));
    this.#unflushedBytes = 0;
  }

  async #append(block: Buffer): Promise<void> {
    await write(this.#file, block);
    this.#writtenBytes += block.length;
  }
}

function awaitedLater(step: Promise<void>): Promise<void> {
  step.catch(() => undefined);
  return step;
}
