import type { Blob } from '@intertie/protocol';
import { pacer } from '../io/pacing.ts';
import { CorruptError } from './blob-store.ts';

const HASH_BYTES = 32;
/** A record is a hash, and then a size as a double. */
const RECORD_BYTES = HASH_BYTES + 8;

/** The distinct blobs of a set of files. A `Map` by hash is one. */
export interface Blobs {
  has(hash: string): boolean;
  values(): Iterable<Blob>;
}

export function twoSizesError(): CorruptError {
  return new CorruptError('a manifest gives one hash two sizes');
}

export function packBlobs(blobs: readonly Blob[]): Buffer {
  const records = Buffer.alloc(blobs.length * RECORD_BYTES);
  for (const [at, { hash, bytes }] of blobs.entries()) {
    records.write(hash, at * RECORD_BYTES, 'hex');
    records.writeDoubleBE(bytes, at * RECORD_BYTES + HASH_BYTES);
  }
  return records;
}

/** Blobs packed into one buffer in the order of their hashes, which takes a tenth of the memory of decoded entries. */
export class BlobList implements Blobs {
  constructor(readonly packed: Buffer) {}

  /** Sorts what `packBlobs` gave, and drops the repeats. */
  static async sorted(records: Buffer): Promise<BlobList> {
    const compareHashes = (a: number, b: number): number =>
      records.readUInt32BE(a) - records.readUInt32BE(b) ||
      records.compare(records, b, b + HASH_BYTES, a, a + HASH_BYTES);
    const starts = Uint32Array.from({ length: records.length / RECORD_BYTES }, (_, at) => at * RECORD_BYTES);
    const [packed, pace] = [Buffer.alloc(records.length), pacer()];
    let [end, last] = [0, -1];
    for (const start of starts.sort(compareHashes)) {
      if (last < 0 || compareHashes(last, start) !== 0)
        end += records.copy(packed, end, start, start + RECORD_BYTES);
      else if (records.readDoubleBE(last + HASH_BYTES) !== records.readDoubleBE(start + HASH_BYTES))
        throw twoSizesError();
      last = start;
      await pace();
    }
    return new BlobList(packed.subarray(0, end));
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
