import { join } from 'node:path';
import { HASH_CHARS, namesIn, sizeOf } from '@intertie/common';
import { chunks } from '@intertie/core';

const FILES_AT_ONCE = 64;

/** The bytes on a shelf. They are measured when first asked for, and from then on counted as files come. */
export class SizeCounter {
  #measured: Promise<number> | undefined;
  #addedBytes = 0;

  constructor(private readonly dir: string) {}

  get isRunning(): boolean {
    return this.#measured !== undefined;
  }

  async bytes(): Promise<number> {
    if (!this.#measured) {
      this.#addedBytes = 0;
      this.#measured = this.#measure();
      this.#measured.catch(() => this.reset());
    }
    return (await this.#measured) + this.#addedBytes;
  }

  add(bytes: number): void {
    this.#addedBytes += bytes;
  }

  /** Call this when files have gone. */
  reset(): void {
    this.#measured = undefined;
  }

  async #measure(): Promise<number> {
    const paths: string[] = [];
    for await (const name of namesIn(this.dir))
      if (name.length === HASH_CHARS) paths.push(join(this.dir, name));
    let bytes = 0;
    for (const batch of chunks(paths, FILES_AT_ONCE)) {
      for (const size of await Promise.all(batch.map(sizeOf))) bytes += size ?? 0;
    }
    return bytes;
  }
}
