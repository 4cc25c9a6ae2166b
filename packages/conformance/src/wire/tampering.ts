// Bytes that the codecs would refuse to write.
import { randomBytes } from 'node:crypto';

/** Field 1000, holding the bytes "new". No version 1 message has such a field. */
export const UNKNOWN_FIELD = Uint8Array.of(0xc2, 0x3e, 3, ...Buffer.from('new'));

/** Field 1 promises 127 bytes, and has one. */
export const NOT_PROTOBUF = Uint8Array.of(0x0a, 0x7f, 0);

/** `old` and `fresh` must be equally long, so that protobuf's length prefixes stay right. */
export function replaceBytes(
  bytes: Uint8Array,
  old: string | Uint8Array,
  fresh: string | Uint8Array,
): Uint8Array {
  const copy = Buffer.from(bytes);
  copy.set(Buffer.from(fresh), copy.lastIndexOf(old));
  return copy;
}

/** A random text, which no cache of the gateway can hold. */
export function nonce(): string {
  return randomBytes(8).toString('hex');
}
