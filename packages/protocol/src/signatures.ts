import { MalformedError } from './codec.ts';
import { codecs } from './codecs.ts';
import { TOPICS } from './ids.ts';
import type { SiteId } from './messages/fields.ts';
import type { Gossip } from './messages/handoff.ts';

export interface Signer {
  readonly site: SiteId;
  sign(bytes: Uint8Array): Uint8Array;
}

export type Verifier = (author: SiteId, bytes: Uint8Array, signature: Uint8Array) => boolean;

function signedBytes(kind: Gossip['kind'], payload: Uint8Array): Uint8Array {
  const prefix = Array.from(`${TOPICS[kind]}\0`, (character) => character.charCodeAt(0));
  const bytes = new Uint8Array(prefix.length + payload.length);
  bytes.set(prefix);
  bytes.set(payload, prefix.length);
  return bytes;
}

export function signGossip(gossip: Gossip, signer: Signer): Uint8Array {
  const payload = gossip.kind === 'advert' ? codecs.advert.encode(gossip) : codecs.ratings.encode(gossip);
  const signature = signer.sign(signedBytes(gossip.kind, payload));
  return codecs.signed.encode({ author: signer.site, payload, signature });
}

/** Throws MalformedError unless the named author signed this payload for this topic. */
export function verifyGossip(
  kind: Gossip['kind'],
  bytes: Uint8Array,
  verify: Verifier,
): { author: SiteId; gossip: Gossip } {
  const { author, payload, signature } = codecs.signed.decode(bytes);
  if (!verify(author, signedBytes(kind, payload), signature)) throw new MalformedError('wrong signature');
  const gossip =
    kind === 'advert'
      ? { kind, ...codecs.advert.decode(payload) }
      : { kind, ...codecs.ratings.decode(payload) };
  return { author, gossip };
}
