const EMPTY = new Uint8Array();
const MIN_BYTES = 4_096;

export function lengthOf(pieces: Uint8Array[]): number {
  return pieces.reduce((sum, { length }) => sum + length, 0);
}

/**
 * Unread bytes, in one piece. A list of the pieces as they came would cost their number squared, and a peer
 * chooses that number. Nothing is overwritten, so what `take` returns stays good.
 */
export class ReadBuffer {
  #bytes: Uint8Array = EMPTY;
  #start = 0;
  #end = 0;

  get length(): number {
    return this.#end - this.#start;
  }

  append(pieces: Uint8Array[]): void {
    const bytes = lengthOf(pieces);
    if (this.#end + bytes > this.#bytes.length) {
      const unread = this.peek(this.length);
      this.#bytes = Buffer.allocUnsafe(Math.max(MIN_BYTES, 2 * unread.length + bytes));
      this.#bytes.set(unread);
      [this.#start, this.#end] = [0, unread.length];
    }
    for (const piece of pieces) {
      this.#bytes.set(piece, this.#end);
      this.#end += piece.length;
    }
  }

  /** At most this many. */
  peek(count: number): Uint8Array {
    return this.#bytes.subarray(this.#start, Math.min(this.#end, this.#start + count));
  }

  take(count: number): Uint8Array {
    const taken = this.peek(count);
    this.#start += taken.length;
    // An idle stream does not keep the room that one large message needed.
    if (this.length === 0 && this.#bytes.length > MIN_BYTES)
      [this.#bytes, this.#start, this.#end] = [EMPTY, 0, 0];
    return taken;
  }
}
