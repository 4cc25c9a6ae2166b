// Reads the files in vectors/, whose README gives the format.
import { createPublicKey, verify } from 'node:crypto';
import { readFileSync } from 'node:fs';

export function vectorFile(name: string) {
  return JSON.parse(readFileSync(new URL(`../../vectors/${name}.json`, import.meta.url), 'utf8'));
}

export function bytesOf(hex: string | (string | { hex: string; times: number })[]) {
  const pieces = [hex]
    .flat()
    .map((piece) => (typeof piece === 'string' ? piece : piece.hex.repeat(piece.times)));
  return Buffer.from(pieces.join(''), 'hex');
}

/** "PeerMessage" is read by `codecs.peerMessage`. */
export function codecName({ type = '', mounted }: { type?: string; mounted?: boolean }) {
  return mounted ? 'treeManifest' : type.charAt(0).toLowerCase() + type.slice(1);
}

const BASE58 = '123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz';

/** The Ed25519 key within a peer id, in hex, found without libp2p. */
export function publicKeyIn(peerId: string) {
  const number = [...peerId].reduce((sum, digit) => sum * 58n + BigInt(BASE58.indexOf(digit)), 0n);
  return /^2408011220([0-9a-f]{64})$/.exec(number.toString(16))?.[1];
}

export function verifyByNode(author: string, bytes: Uint8Array, signature: Uint8Array) {
  const hex = publicKeyIn(author);
  if (!hex) return false;
  const key = { kty: 'OKP', crv: 'Ed25519', x: Buffer.from(hex, 'hex').toString('base64url') };
  return verify(null, bytes, createPublicKey({ key, format: 'jwk' }), signature);
}
