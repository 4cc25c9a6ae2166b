import { createHash } from 'node:crypto';
import { noise } from '@chainsafe/libp2p-noise';
import { yamux } from '@chainsafe/libp2p-yamux';
import { type Invitation, type SiteId, TOPICS } from '@intertie/protocol';
import { generateKeyPairFromSeed } from '@libp2p/crypto/keys';
import { type GossipSub, gossipsub, StrictNoSign } from '@libp2p/gossipsub';
import { type Identify, identify } from '@libp2p/identify';
import type { Connection, Libp2p, PrivateKey, Stream } from '@libp2p/interface';
import { tcp } from '@libp2p/tcp';
import { multiaddr } from '@multiformats/multiaddr';
import { createLibp2p } from 'libp2p';
import type { Waiter } from '../waiter.ts';

const TCP_ADDRESS = /^\/(?:ip4|ip6|dns|dns4|dns6)\/[^/]+\/tcp\/\d+$/;

// libp2p needs Promise.withResolvers, which Node 20 lacks.
function polyfillPromise(): void {
  Promise.withResolvers ??= <Value>(): PromiseWithResolvers<Value> => {
    const parts = {} as PromiseWithResolvers<Value>;
    parts.promise = new Promise<Value>((resolve, reject) => Object.assign(parts, { resolve, reject }));
    return parts;
  };
}

/** A libp2p node with one of the suite's keys. The node listens nowhere, and dials only the gateway under test. */
export class Node {
  private constructor(
    readonly libp2p: Libp2p<{ identify: Identify; gossip: GossipSub }>,
    readonly key: PrivateKey,
    private readonly gateway: Invitation,
    private readonly wait: Waiter,
  ) {}

  static async start(seed: Uint8Array, gateway: Invitation, wait: Waiter): Promise<Node> {
    polyfillPromise();
    const privateKey = await generateKeyPairFromSeed('Ed25519', seed);
    const libp2p = await createLibp2p({
      privateKey,
      transports: [tcp({ dialOpts: { noDelay: true } })],
      connectionEncrypters: [noise()],
      streamMuxers: [yamux()],
      connectionMonitor: { enabled: false },
      services: {
        identify: identify({ runOnConnectionOpen: false }),
        gossip: gossipsub({
          globalSignaturePolicy: StrictNoSign,
          msgIdFn: ({ data }) => createHash('sha256').update(data).digest(),
          allowedTopics: Object.values(TOPICS),
        }),
      },
    });
    return new Node(libp2p, privateKey, gateway, wait);
  }

  get site(): SiteId {
    return this.libp2p.peerId.toString() as SiteId;
  }

  async connect(): Promise<Connection> {
    const { inviter, addresses } = this.gateway;
    const open = this.libp2p.getConnections().find(({ status }) => status === 'open');
    if (open) return open;
    const targets = addresses
      .filter((address) => TCP_ADDRESS.test(address))
      .map((address) => multiaddr(`${address}/p2p/${inviter}`));
    if (targets.length === 0) throw new Error('the invitation names no TCP address');
    return this.libp2p.dial(targets, { force: true, signal: this.wait.deadline() });
  }

  async openStream(protocol: string): Promise<Stream> {
    return (await this.connect()).newStream(protocol, { signal: this.wait.deadline() });
  }

  /** Closes gracefully, so that what has been sent arrives first. */
  async hangUp(): Promise<void> {
    const signal = AbortSignal.timeout(this.wait.timeoutMs);
    for (const connection of this.libp2p.getConnections())
      await connection.close({ signal }).catch((error) => connection.abort(error));
  }

  async stop(): Promise<void> {
    await this.hangUp();
    await this.libp2p.stop();
  }
}
