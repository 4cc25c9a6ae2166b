import { join } from 'node:path';
import { HASH_CHARS, namesIn, sizeOf } from '@intertie/common';

/** The total size of a blob store. It is measured on the first request, and then kept up to date as blobs are added. */
export class SizeCounter {
  #measured: Promise<number> | undefined;
  #addedBytes = 0;

  constructor(private readonly dir: string) {}

  get isCounting(): boolean {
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

  /** Call this after removing files. */
  reset(): void {
    this.#measured = undefined;
  }

  async #measure(): Promise<number> {
    let bytes = 0;
    for await (const name of namesIn(this.dir))
      if (name.length === HASH_CHARS) bytes += (await sizeOf(join(this.dir, name))) ?? 0;
    return bytes;
  }
}
