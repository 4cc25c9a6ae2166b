import { closeSync, fdatasync, fsync, openSync, writeFile, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { SMALL_FILE_BYTES } from './disk.ts';

/** Flushing as it goes leaves little to wait for at the end. */
const FLUSH_EVERY_BYTES = 2 ** 25;

/** Writes a file as its chunks come, with the disk at work while the next one is awaited. */
export class Appender {
  readonly #file: number;
  #bytes = 0;
  #writing: Promise<void> = Promise.resolve();
  #flushing: Promise<void> = Promise.resolve();

  constructor(path: string, continues: boolean) {
    this.#file = openSync(path, continues ? 'a' : 'w', 0o600);
  }

  /** A failure may show only at the next call. */
  async write(chunk: Uint8Array): Promise<void> {
    await this.#writing;
    const before = this.#bytes;
    this.#bytes += chunk.length;
    if (this.#bytes <= SMALL_FILE_BYTES) writeFileSync(this.#file, chunk);
    else this.#writing = awaitedLater(promisify(writeFile)(this.#file, chunk));
    if (Math.floor(this.#bytes / FLUSH_EVERY_BYTES) === Math.floor(before / FLUSH_EVERY_BYTES)) return;
    await this.#flushing;
    this.#flushing = awaitedLater(promisify(fdatasync)(this.#file));
  }

  async finish(durably: boolean): Promise<void> {
    await Promise.all([this.#writing, this.#flushing]);
    if (durably) await promisify(fsync)(this.#file);
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.#writing, this.#flushing]);
    closeSync(this.#file);
  }
}

function awaitedLater(step: Promise<void>): Promise<void> {
  step.catch(() => undefined);
  return step;
}
