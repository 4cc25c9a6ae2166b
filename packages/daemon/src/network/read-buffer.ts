import { LIMITS } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';

const EMPTY = new Uint8Array();
const MIN_BYTES = 4_096;

/**
 * The unread bytes of a stream, in one contiguous buffer. Reading from a list of pieces would take time quadratic in
 * their number, which the peer chooses. No byte is ever overwritten, so the views that `take` returns stay valid.
 */
export class ReadBuffer {
  #bytes: Uint8Array = EMPTY;
  #start = 0;
  #end = 0;

  get length(): number {
    return this.#end - this.#start;
  }

  append(pieces: Uint8Array[]): void {
    const bytes = sumBy(pieces, (piece) => piece.length);
    if (this.#end + bytes > this.#bytes.length) {
      const unread = this.peek(this.length);
      // A large piece is probably part of a file. Room for a whole chunk saves copying it again as the rest arrives.
      const spareBytes = bytes > MIN_BYTES ? LIMITS.chunkBytes : 0;
      this.#bytes = Buffer.allocUnsafe(Math.max(MIN_BYTES, 2 * unread.length + bytes + spareBytes));
      this.#bytes.set(unread);
      [this.#start, this.#end] = [0, unread.length];
    }
    for (const piece of pieces) {
      this.#bytes.set(piece, this.#end);
      this.#end += piece.length;
    }
  }

  /** Returns at most `count` bytes, and leaves them unread. */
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
