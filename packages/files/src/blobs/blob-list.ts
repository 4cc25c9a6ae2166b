import type { Blob } from '@intertie/protocol';
import { pacer } from '../io/pacing.ts';

const HASH_BYTES = 32;
/** A record is a hash, and then a size as a double. */
const RECORD_BYTES = HASH_BYTES + 8;

/** The distinct blobs of a set of files. A `Map` by hash is one. */
export interface Blobs {
  has(hash: string): boolean;
  values(): Iterable<Blob>;
}

/** Blobs packed into one buffer in the order of their hashes, which takes a tenth of the memory of decoded entries. */
export class BlobList implements Blobs {
  constructor(readonly packed: Buffer) {}

  static async of(bytesByHash: ReadonlyMap<string, number>): Promise<BlobList> {
    const [packed, pace] = [Buffer.alloc(bytesByHash.size * RECORD_BYTES), pacer()];
    for (const [at, hash] of [...bytesByHash.keys()].sort().entries()) {
      packed.write(hash, at * RECORD_BYTES, 'hex');
      packed.writeDoubleBE(bytesByHash.get(hash) ?? 0, at * RECORD_BYTES + HASH_BYTES);
      await pace();
    }
    return new BlobList(packed);
  }

  has(hash: string): boolean {
    const wanted = Buffer.from(hash, 'hex');
    let [low, high] = [0, this.packed.length / RECORD_BYTES];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const order = wanted.compare(this.packed, middle * RECORD_BYTES, middle * RECORD_BYTES + HASH_BYTES);
      if (order === 0) return true;
      if (order < 0) high = middle;
      else low = middle + 1;
    }
    return false;
  }

  *values(): Generator<Blob> {
    const { packed } = this;
    for (let at = 0; at < packed.length; at += RECORD_BYTES)
      yield {
        hash: packed.toString('hex', at, at + HASH_BYTES),
        bytes: packed.readDoubleBE(at + HASH_BYTES),
      };
  }
}
