import {
  type Gossip,
  MalformedError,
  type Signer,
  type SiteId,
  signGossip,
  TOPICS,
  type Verifier,
  verifyGossip,
} from '@intertie/protocol';
import { TopicValidatorResult } from '@libp2p/gossipsub';
import type { PrivateKey } from '@libp2p/interface';
import { peerIdFromString } from '@libp2p/peer-id';
import type { Logger } from 'pino';
import type { Engine } from '../engine/engine.ts';
import type { AbuseGuard } from './abuse-guard.ts';
import { type Node, siteIdOf } from './node.ts';
import { RateLimit } from './rate-limit.ts';

/** A forwarder's limit is high, because it passes on every site's messages. An author needs at most twelve a second. */
const PER_FORWARDER = { perSecond: 2_500, burst: 5_000 };
const PER_AUTHOR = { perSecond: 25, burst: 100 };

function verify(author: SiteId, bytes: Uint8Array, signature: Uint8Array): boolean {
  try {
    const { publicKey } = peerIdFromString(author);
    return publicKey?.type === 'Ed25519' && publicKey.verify(bytes, signature) === true;
  } catch {
    return false;
  }
}

/** Sends and receives signed adverts and ratings over gossipsub. The core decides which authors to believe. */
export class GossipProtocol {
  readonly #signer: Signer;
  readonly #forwarders = new RateLimit(PER_FORWARDER);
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
      gossip.topicValidators.set(TOPICS[kind], (forwarder, { data }) =>
        this.#validate(kind, siteIdOf(forwarder), data),
      );
      gossip.subscribe(TOPICS[kind]);
    }
  }

  async publish(gossip: Gossip): Promise<void> {
    if (this.node.status !== 'started') return;
    try {
      const envelope = signGossip(gossip, this.#signer);
      await this.node.services.gossip.publish(TOPICS[gossip.kind], envelope);
      this.log.debug({ kind: gossip.kind, bytes: envelope.length }, 'gossip was published');
    } catch (error) {
      this.log.warn({ error: (error as Error).message }, 'gossip was not published');
    }
  }

  #validate(kind: Gossip['kind'], forwarder: SiteId, bytes: Uint8Array): TopicValidatorResult {
    if (!this.#forwarders.allows(forwarder)) return TopicValidatorResult.Ignore;
    // The forwarder is responsible for a message until its signature is verified, and the author from then on.
    let responsible = forwarder;
    const verifyAuthor: Verifier = (author, signed, signature) => {
      const isGenuine = verify(author, signed, signature);
      if (isGenuine) responsible = author;
      return isGenuine;
    };
    try {
      const { author, gossip } = verifyGossip(kind, bytes, verifyAuthor);
      if (!this.#authors.allows(author)) {
        // Old gossip can be replayed by anyone, so only messages that come straight from the author count against it.
        if (author === forwarder) this.abuseGuard.report(author, 'chatter');
        return TopicValidatorResult.Ignore;
      }
      this.engine.dispatch({ kind: 'message', from: author, message: gossip });
      return TopicValidatorResult.Accept;
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      this.log.debug({ relay: forwarder, error: error.message }, 'gossip was rejected');
      if (responsible !== forwarder) return TopicValidatorResult.Ignore;
      this.abuseGuard.report(forwarder, 'rubbish');
      return TopicValidatorResult.Reject;
    }
  }
}
