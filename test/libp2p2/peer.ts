import { gossipsub } from '@chainsafe/libp2p-gossipsub';
import { noise } from '@chainsafe/libp2p-noise';
import { yamux } from '@chainsafe/libp2p-yamux';
import { codecs, PROTOCOLS, readInvitation, signGossip, TOPICS, verifyGossip } from '@intertie/protocol';
import { identify } from '@libp2p/identify';
import { tcp } from '@libp2p/tcp';
import { multiaddr } from '@multiformats/multiaddr';
import { lpStream } from 'it-length-prefixed-stream';
import { createLibp2p } from 'libp2p';
import { polyfillPromise } from '../../packages/daemon/src/network/polyfill.ts';
import { verifyByNode } from '../../packages/protocol/src/testing/vectors.ts';

/** A member on libp2p 2. It says only hello on its hand-off stream, so its adverts can travel only by gossip. */
export class OlderPeer {
  /** What gossipsub has delivered, with its signature checked. */
  adverts = [];

  async start() {
    polyfillPromise();
    this.node = await createLibp2p({
      transports: [tcp()],
      connectionEncrypters: [noise()],
      streamMuxers: [yamux()],
      services: {
        identify: identify({ runOnConnectionOpen: false }),
        pubsub: gossipsub({ globalSignaturePolicy: 'StrictNoSign' }),
        key: ({ privateKey }) => privateKey,
      },
    });
    this.site = this.node.peerId.toString();
    this.pubsub = this.node.services.pubsub;
    this.pubsub.addEventListener('message', ({ detail }) =>
      this.adverts.push(verifyGossip('advert', detail.data, verifyByNode)),
    );
    this.pubsub.subscribe(TOPICS.advert);
    await this.node.handle(PROTOCOLS.handoff, async ({ stream }) => {
      try {
        for await (const _ of stream.source);
      } catch {
        // The stream ends with the test, from either side.
      }
    });
    return this;
  }

  /** Returns the inviter's reply. */
  async join(token, name) {
    const { inviter, addresses, secret } = readInvitation(token);
    const connection = await this.node.dial(multiaddr(`${addresses[0]}/p2p/${inviter}`));
    const door = lpStream(await connection.newStream(PROTOCOLS.join));
    await door.write(codecs.joinRequest.encode({ secret, name, addresses: [] }));
    const reply = codecs.joinReply.decode((await door.read()).subarray());

    const handoff = lpStream(await connection.newStream(PROTOCOLS.handoff));
    await handoff.write(codecs.peerMessage.encode({ kind: 'hello', addresses: [] }));
    // This starts gossip, which a gateway allows only to a member.
    await this.node.services.identify.identify(connection);
    return reply;
  }

  advertise(advert) {
    const signer = { site: this.site, sign: (bytes) => this.node.services.key.sign(bytes) };
    return this.pubsub.publish(TOPICS.advert, signGossip({ kind: 'advert', ...advert }, signer));
  }
}
