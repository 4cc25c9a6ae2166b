import { DamageError, isChecksumOf } from './blocks.ts';

const BLOCK_BYTES = 32_768;
const HEADER_BYTES = 7;
const [FULL, FIRST, LAST] = [1, 2, 4];

function fragmentAt(file: Buffer, at: number): { type: number; data: Buffer } | undefined {
  if (at + HEADER_BYTES > file.length) return undefined;
  const [type, end] = [file.readUInt8(at + 6), at + HEADER_BYTES + file.readUInt16LE(at + 4)];
  const isValid =
    type >= FULL &&
    type <= LAST &&
    end <= file.length &&
    isChecksumOf(file.readUInt32LE(at), file.subarray(at + 6, end));
  return isValid ? { type, data: file.subarray(at + HEADER_BYTES, end) } : undefined;
}

/** The records of a write-ahead log or a manifest. A crash can leave only the last record incomplete. */
export function recordsOf(file: Buffer): Buffer[] {
  const records: Buffer[] = [];
  let [at, parts] = [0, [] as Buffer[]];
  for (let fragment = fragmentAt(file, at); fragment; fragment = fragmentAt(file, at)) {
    parts.push(fragment.data);
    if (fragment.type === FULL || fragment.type === LAST) {
      records.push(Buffer.concat(parts));
      parts = [];
    }
    at += HEADER_BYTES + fragment.data.length;
    const left = BLOCK_BYTES - (at % BLOCK_BYTES);
    if (left < HEADER_BYTES) at += left;
  }
  for (let later = at + 1; later < file.length; later++) {
    const type = file[later + 6];
    if ((type === FULL || type === FIRST) && fragmentAt(file, later))
      throw new DamageError(`has a bad record at byte ${at}, with good ones after it`);
  }
  return records;
}
