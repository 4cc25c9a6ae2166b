import {
  type Gossip,
  MalformedError,
  openGossip,
  type Signer,
  type SiteId,
  sealGossip,
  TOPICS,
  type Verifier,
} from '@intertie/protocol';
import { TopicValidatorResult } from '@libp2p/gossipsub';
import type { PrivateKey } from '@libp2p/interface';
import { peerIdFromString } from '@libp2p/peer-id';
import type { Logger } from 'pino';
import type { Engine } from '../engine/engine.ts';
import type { AbuseGuard } from './abuse-guard.ts';
import { type Node, siteIdOf } from './node.ts';
import { RateLimit } from './rate-limit.ts';

/** A relay passes on the whole federation's messages, while an author needs at most twelve a second. */
const PER_RELAY = { perSecond: 2_500, burst: 5_000 };
const PER_AUTHOR = { perSecond: 25, burst: 100 };

function verify(author: SiteId, bytes: Uint8Array, signature: Uint8Array): boolean {
  try {
    const { publicKey } = peerIdFromString(author);
    return publicKey?.type === 'Ed25519' && publicKey.verify(bytes, signature) === true;
  } catch {
    return false;
  }
}

/** Adverts and ratings over gossipsub. Whose word counts is for the core to say. */
export class Gossiper {
  readonly #signer: Signer;
  readonly #relays = new RateLimit(PER_RELAY);
  readonly #authors = new RateLimit(PER_AUTHOR);

  constructor(
    private readonly node: Node,
    key: PrivateKey,
    private readonly engine: Engine,
    private readonly abuseGuard: AbuseGuard,
    private readonly log: Logger,
  ) {
    // Under Node, Ed25519 signs and verifies synchronously.
    this.#signer = { site: siteIdOf(node.peerId), sign: (bytes) => key.sign(bytes) as Uint8Array };
  }

  subscribe(): void {
    const { gossip } = this.node.services;
    for (const kind of ['advert', 'ratings'] as const) {
      gossip.topicValidators.set(TOPICS[kind], (relay, { data }) => this.#hear(kind, siteIdOf(relay), data));
      gossip.subscribe(TOPICS[kind]);
    }
  }

  async publish(gossip: Gossip): Promise<void> {
    if (this.node.status !== 'started') return;
    try {
      const sealed = sealGossip(gossip, this.#signer);
      await this.node.services.gossip.publish(TOPICS[gossip.kind], sealed);
      this.log.debug({ kind: gossip.kind, bytes: sealed.length }, 'gossip was published');
    } catch (error) {
      this.log.warn({ error: (error as Error).message }, 'gossip was not published');
    }
  }

  #hear(kind: Gossip['kind'], relay: SiteId, bytes: Uint8Array): TopicValidatorResult {
    if (!this.#relays.allows(relay)) return TopicValidatorResult.Ignore;
    // A relay answers for the signature, and the author for the rest.
    let answerable = relay;
    const verifyAuthor: Verifier = (author, signed, signature) => {
      const isGenuine = verify(author, signed, signature);
      if (isGenuine) answerable = author;
      return isGenuine;
    };
    try {
      const { author, gossip } = openGossip(kind, bytes, verifyAuthor);
      if (!this.#authors.allows(author)) {
        // Old gossip can be replayed by anyone, so only what the author itself brings counts against it.
        if (author === relay) this.abuseGuard.report(author, 'chatter');
        return TopicValidatorResult.Ignore;
      }
      this.engine.dispatch({ kind: 'message', from: author, message: gossip });
      return TopicValidatorResult.Accept;
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      this.log.debug({ relay, error: error.message }, 'gossip was rejected');
      if (answerable !== relay) return TopicValidatorResult.Ignore;
      this.abuseGuard.report(relay, 'rubbish');
      return TopicValidatorResult.Reject;
    }
  }
}
