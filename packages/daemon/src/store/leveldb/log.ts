import { DamageError, isChecksumOf } from './blocks.ts';

const BLOCK_BYTES = 32_768;
/** A fragment's header has a checksum in bytes 0 to 3, the data's length in bytes 4 and 5, and the type in byte 6. */
const HEADER_BYTES = 7;
/** A fragment's type says whether it is a whole record, or the first, a middle (3) or the last part of one. */
const [FULL, FIRST, LAST] = [1, 2, 4];

function fragmentAt(file: Buffer, offset: number): { type: number; data: Buffer } | undefined {
  if (offset + HEADER_BYTES > file.length) return undefined;
  const [type, end] = [file.readUInt8(offset + 6), offset + HEADER_BYTES + file.readUInt16LE(offset + 4)];
  const isValid =
    type >= FULL &&
    type <= LAST &&
    end <= file.length &&
    isChecksumOf(file.readUInt32LE(offset), file.subarray(offset + 6, end));
  return isValid ? { type, data: file.subarray(offset + HEADER_BYTES, end) } : undefined;
}

/** Reads a write-ahead log or a manifest. A crash can cut off only the last record, so any earlier bad one is damage. */
export function recordsOf(file: Buffer): Buffer[] {
  const records: Buffer[] = [];
  let [offset, parts] = [0, [] as Buffer[]];
  for (let fragment = fragmentAt(file, offset); fragment; fragment = fragmentAt(file, offset)) {
    parts.push(fragment.data);
    if (fragment.type === FULL || fragment.type === LAST) {
      records.push(Buffer.concat(parts));
      parts = [];
    }
    offset += HEADER_BYTES + fragment.data.length;
    const blockBytesLeft = BLOCK_BYTES - (offset % BLOCK_BYTES);
    if (blockBytesLeft < HEADER_BYTES) offset += blockBytesLeft;
  }
  for (let later = offset + 1; later < file.length; later++) {
    const type = file[later + 6];
    if ((type === FULL || type === FIRST) && fragmentAt(file, later))
      throw new DamageError(`has a bad record at byte ${offset}, with good ones after it`);
  }
  return records;
}
