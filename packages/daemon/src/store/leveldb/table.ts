import { uncompress } from 'snappyjs';
import { Cursor, DamageError, isChecksumOf } from './blocks.ts';

const FOOTER_BYTES = 48;
const MAGIC = 0xdb4775248b80fb57n;
/** Each block is followed by a byte that says whether it is compressed, and a 4-byte checksum. */
const TRAILER_BYTES = 5;

/** Verifies the block whose offset and size come next in `handle`. Returns the block with its compression byte. */
function blockAt(file: Buffer, handle: Cursor): Buffer {
  const [offset, size] = [handle.varint(), handle.varint()];
  const block = file.subarray(offset, offset + size + 1);
  if (
    offset + size + TRAILER_BYTES <= file.length &&
    isChecksumOf(file.readUInt32LE(offset + size + 1), block)
  )
    return block;
  throw new DamageError(`has a bad block at byte ${offset}`);
}

/** An index is a block whose values are the offsets and sizes of other blocks. */
function checkIndexedBlocks(file: Buffer, stored: Buffer): void {
  const index = Buffer.from(stored.at(-1) ? uncompress(stored.subarray(0, -1)) : stored.subarray(0, -1));
  // A block ends with 4-byte offsets called restart points, and their 4-byte count. The entries come before them.
  const restarts = index.readUInt32LE(index.length - 4);
  for (const entries = new Cursor(index.subarray(0, -4 * (restarts + 1))); !entries.isAtEnd; ) {
    // An entry starts with three lengths: the key prefix shared with the last entry, the rest of the key, the value.
    const [, keyBytes] = [entries.varint(), entries.varint(), entries.varint()];
    entries.skip(keyBytes);
    blockAt(file, entries);
  }
}

export function checkTable(file: Buffer): void {
  if (file.length < FOOTER_BYTES || file.readBigUInt64LE(file.length - 8) !== MAGIC)
    throw new DamageError('does not end as a table does');
  const footer = new Cursor(file.subarray(-FOOTER_BYTES));
  for (const index of [blockAt(file, footer), blockAt(file, footer)]) checkIndexedBlocks(file, index);
}
