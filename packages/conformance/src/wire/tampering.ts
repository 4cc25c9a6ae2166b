// Bytes that the codecs would refuse to write.
import { randomBytes } from 'node:crypto';

/** Field 1000, holding the bytes "new". No version 1 message has such a field. */
export const UNKNOWN_FIELD = Uint8Array.of(0xc2, 0x3e, 3, ...Buffer.from('new'));

/** These bytes are malformed: field 1 declares a length of 127 bytes, but only one follows. */
export const NOT_PROTOBUF = Uint8Array.of(0x0a, 0x7f, 0);

/** `search` and `replacement` must be equally long, so that protobuf's length prefixes stay right. */
export function replaceBytes(
  bytes: Uint8Array,
  search: string | Uint8Array,
  replacement: string | Uint8Array,
): Uint8Array {
  const copy = Buffer.from(bytes);
  copy.set(Buffer.from(replacement), copy.lastIndexOf(search));
  return copy;
}

/** A random text, which no cache of the gateway can hold. */
export function nonce(): string {
  return randomBytes(8).toString('hex');
}
