import {
  type Gossip,
  MalformedError,
  type Signer,
  type SiteId,
  TOPICS,
  verifyGossip,
} from '@intertie/protocol';
import { TopicValidatorResult } from '@libp2p/gossipsub';
import { peerIdFromString } from '@libp2p/peer-id';
import { assume } from '../verdict.ts';
import type { Waiter } from '../waiter.ts';
import type { Node } from './node.ts';

const MAX_KEPT = 1_000;

function verify(author: SiteId, bytes: Uint8Array, signature: Uint8Array): boolean {
  try {
    return peerIdFromString(author).publicKey?.verify(bytes, signature) === true;
  } catch {
    return false;
  }
}

/** Listens to the gateway's gossip, and publishes adverts to it. */
export class GossipClient {
  /** The envelopes that the gateway itself has signed. */
  readonly own: Uint8Array[] = [];
  /** What was wrong with the first invalid envelope. */
  invalid: string | undefined;
  readonly signer: Signer;

  constructor(
    private readonly node: Node,
    private readonly gateway: SiteId,
    private readonly wait: Waiter,
  ) {
    // Under Node, Ed25519 signs and verifies synchronously.
    this.signer = { site: node.site, sign: (bytes) => node.key.sign(bytes) as Uint8Array };
  }

  listen(): void {
    const { gossip } = this.node.libp2p.services;
    for (const kind of ['advert', 'ratings'] as const) {
      gossip.topicValidators.set(TOPICS[kind], (_, { data }) => {
        this.#onMessage(kind, data);
        return TopicValidatorResult.Ignore;
      });
      gossip.subscribe(TOPICS[kind]);
    }
  }

  async publishAdvert(envelope: Uint8Array): Promise<void> {
    const { gossip } = this.node.libp2p.services;
    const isSubscribed = (): boolean => gossip.getSubscribers(TOPICS.advert).length > 0;
    assume(await this.wait.within(this.wait.timeoutMs, isSubscribed), 'it did not subscribe to adverts');
    await gossip.publish(TOPICS.advert, envelope);
  }

  #onMessage(kind: Gossip['kind'], bytes: Uint8Array): void {
    try {
      const { author } = verifyGossip(kind, bytes, verify);
      if (author === this.gateway && this.own.length < MAX_KEPT) this.own.push(bytes);
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      this.invalid ??= `${TOPICS[kind]}: ${error.message}`;
    }
  }
}
