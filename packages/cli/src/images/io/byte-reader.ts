import { buffer } from 'node:stream/consumers';

export type Stream = AsyncIterable<Uint8Array>;

/** Reads a stream in parts whose lengths the caller chooses. */
export class ByteReader {
  readonly #source: AsyncIterator<Uint8Array>;
  readonly #unread: Uint8Array[] = [];

  constructor(stream: Stream) {
    this.#source = stream[Symbol.asyncIterator]();
  }

  /** Yields the next `bytes`, or fewer if the stream ends first. */
  async *take(bytes = Infinity): AsyncGenerator<Uint8Array> {
    for (let left = bytes; left > 0; ) {
      const chunk: Uint8Array | undefined = this.#unread.pop() ?? (await this.#source.next()).value;
      if (!chunk) return;
      if (chunk.length > left) this.unread(chunk.subarray(left));
      yield chunk.subarray(0, left);
      left -= chunk.length;
    }
  }

  async peek(bytes: number): Promise<Buffer> {
    const head = await buffer(this.take(bytes));
    this.unread(head);
    return head;
  }

  unread(chunk: Uint8Array): void {
    this.#unread.push(chunk);
  }

  async close(): Promise<void> {
    await this.#source.return?.();
  }
}
