import { createPrivateKey, sign } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import {
  MalformedError,
  readInvitation,
  signGossip,
  TOPICS,
  verifyGossip,
  writeInvitation,
} from './index.ts';
import { readByBuf } from './testing/buf.ts';
import { bytesOf, publicKeyIn, vectorFile, verifyByNode } from './testing/vectors.ts';

const withVerdict = (vectors, wanted) => vectors.filter(({ verdict }) => verdict === wanted);

describe('signed gossip', () => {
  const { key, vectors } = vectorFile('signed');
  const [d, x] = [key.seed, key.publicKey].map((hex) => bytesOf(hex).toString('base64url'));
  const privateKey = createPrivateKey({ key: { kty: 'OKP', crv: 'Ed25519', d, x }, format: 'jwk' });
  const signer = { site: key.peerId, sign: (bytes) => sign(null, bytes, privateKey) };
  const kindOf = (topic) => Object.keys(TOPICS).find((kind) => TOPICS[kind] === topic);

  test('buf and node:crypto alone agree with the vectors', () => {
    expect(publicKeyIn(key.peerId)).toBe(key.publicKey);
    const envelopes = readByBuf(vectors.map(({ hex }) => ({ type: 'Signed', bytes: bytesOf(hex) })));
    for (const [at, vector] of vectors.entries()) {
      const { author, ...fields } = envelopes[at];
      const [payload, signature] = [fields.payload, fields.signature ?? ''].map((text) =>
        Buffer.from(text, 'base64'),
      );
      const signedBytes = Buffer.concat([Buffer.from(`${vector.topic}\0`), payload]);
      expect(verifyByNode(author, signedBytes, signature), vector.name).toBe(vector.signatureHolds ?? true);
      if (vector.verdict === 'valid')
        expect([payload, signedBytes, signature]).toEqual(
          [vector.payload, vector.signedBytes, vector.signature].map(bytesOf),
        );
    }
  });

  test.each(withVerdict(vectors, 'valid'))(
    '$name opens, and is sealed again',
    ({ topic, hex, canonical }) => {
      const { author, gossip } = verifyGossip(kindOf(topic), bytesOf(hex), verifyByNode);
      expect(author).toBe(key.peerId);
      expect(Buffer.from(signGossip(gossip, signer)).toString('hex')).toBe(canonical ?? hex);
    },
  );

  test.each(withVerdict(vectors, 'malformed'))('$name is refused', ({ topic, hex }) => {
    expect(() => verifyGossip(kindOf(topic), bytesOf(hex), verifyByNode)).toThrow(MalformedError);
  });
});

describe('invitations', () => {
  const { vectors } = vectorFile('invitations');
  const valid = withVerdict(vectors, 'valid');

  test('buf alone agrees with the vectors', () => {
    const bytesIn = (token) => Buffer.from(token.replace(/\s|intertie1/g, ''), 'base64url');
    const messages = valid.map(({ token }) => ({ type: 'Invitation', bytes: bytesIn(token) }));
    expect(readByBuf(messages)).toEqual(valid.map(({ json }) => json));
  });

  test.each(valid)('$name is read, and written again', ({ token, canonical, json }) => {
    const invitation = readInvitation(token);
    expect(invitation).toEqual({ ...json, secret: Buffer.from(json.secret, 'base64').toString('hex') });
    expect(writeInvitation(invitation)).toBe(canonical ?? token);
  });

  test.each(withVerdict(vectors, 'malformed'))('$name is refused', ({ token }) => {
    expect(readInvitation(token)).toBeUndefined();
  });
});
