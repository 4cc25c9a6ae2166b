// LevelDB's log and table formats share these parts. See doc/log_format.md and doc/table_format.md in its source.
import crc32c from 'crc-32/crc32c.js';

const MASK_DELTA = 0xa282ead8;

export class DamageError extends Error {
  override name = 'DamageError';
}

/** Compares `stored` with the CRC-32C of `bytes`. LevelDB stores a CRC rotated right by 15 bits, plus MASK_DELTA. */
export function isChecksumOf(stored: number, bytes: Uint8Array): boolean {
  const crc = crc32c.buf(bytes);
  return (((crc >>> 15) | (crc << 17)) + MASK_DELTA) >>> 0 === stored;
}

export class Cursor {
  at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  get isAtEnd(): boolean {
    return this.at >= this.bytes.length;
  }

  varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      if (byte === undefined) throw new DamageError('ends in the middle of a number');
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  }

  skip(count: number): void {
    this.at += count;
  }
}
