import { createHash } from 'node:crypto';
import { noise } from '@chainsafe/libp2p-noise';
import { DAY_MS } from '@intertie/core';
import { LIMITS, type SiteId, TOPICS } from '@intertie/protocol';
import { circuitRelayServer } from '@libp2p/circuit-relay-v2';
import { type GossipSub, gossipsub, StrictNoSign } from '@libp2p/gossipsub';
import { type Identify, identify } from '@libp2p/identify';
import type { Libp2p, PeerId, PrivateKey } from '@libp2p/interface';
import { createLibp2p } from 'libp2p';
import { tcpAddress } from '../config/addresses.ts';
import { listenError } from '../config/listen-error.ts';
import type { Config } from '../config/schema.ts';
import type { Reservations } from './circuits.ts';
import { polyfillPromise } from './polyfill.ts';
import { streamMuxer, tcpTransport } from './transport.ts';

export type Node = Libp2p<{ identify: Identify; gossip: GossipSub }>;
type NodeConfig = Pick<Config['network'], 'listen' | 'announce'> & Partial<Config['network']>;

/** A busy gateway can miss a ping without being gone. */
const MIN_PING_TIMEOUT_MS = 20_000;
/** Pings are most of an idle gateway's work, and a dead connection need only be noticed within about a lease. */
const PING_INTERVAL = { minMs: 10_000, maxMs: 60_000 };

export function siteIdOf(peer: PeerId): SiteId {
  return peer.toString() as SiteId;
}

/** Makes a libp2p node with no discovery and no bootstrap list, so it dials only members and inviters. */
export function createNode(
  privateKey: PrivateKey,
  { listen, announce, relay, lease = 0 }: NodeConfig,
  reservations?: Reservations,
): Promise<Node> {
  polyfillPromise();
  return createLibp2p({
    start: false,
    privateKey,
    addresses: { listen, announce },
    transports: [tcpTransport, ...(reservations ? [reservations.transport] : [])],
    connectionEncrypters: [noise()],
    streamMuxers: [streamMuxer],
    // The defaults suit a public network, and would throttle sites that share an address.
    connectionManager: {
      maxConnections: 3 * LIMITS.members,
      inboundConnectionThreshold: 200,
      maxIncomingPendingConnections: 256,
    },
    connectionMonitor: {
      pingInterval: Math.min(Math.max(lease / 2, PING_INTERVAL.minMs), PING_INTERVAL.maxMs),
      pingTimeout: { minTimeout: MIN_PING_TIMEOUT_MS },
    },
    services: {
      ...(relay && { relay: relayService() }),
      identify: identify({ runOnConnectionOpen: false }),
      gossip: gossipsub({
        // Our own envelope carries the signature, so that it can be checked without libp2p.
        globalSignaturePolicy: StrictNoSign,
        msgIdFn: ({ data }) => createHash('sha256').update(data).digest(),
        allowedTopics: Object.values(TOPICS),
        allowPublishToZeroTopicPeers: true,
        maxOutboundBufferSize: 2 ** 20,
        scoreParams: { IPColocationFactorWeight: 0 },
      }),
    },
  });
}

/** The gate lets only members reach the relay, so its circuits need none of a public relay's limits. */
function relayService(): ReturnType<typeof circuitRelayServer> {
  return circuitRelayServer({
    maxInboundHopStreams: LIMITS.members,
    maxOutboundStopStreams: LIMITS.members,
    reservations: {
      applyDefaultLimit: false,
      maxReservations: 2 * LIMITS.members,
      // When a reservation ends, so do its circuits.
      reservationTtl: DAY_MS,
    },
  });
}

export async function startNode(node: Node, listen: string[]): Promise<void> {
  try {
    await node.start();
  } catch (cause) {
    const code = /\bE[A-Z]{4,}\b/.exec((cause as Error).message)?.[0];
    if (!code) throw cause;
    throw listenError(listen.join(', '), 'network.listen', code);
  }
}

export async function stopNode(node: Node): Promise<void> {
  // Every message is safe to lose, and a peer that hangs must not delay the stop.
  for (const connection of node.getConnections()) connection.abort(new Error('stopping'));
  await node.stop();
}

/** The addresses at which others can reach this node. Loopback comes last, since it works only on this machine. */
export function ownAddresses(node: Node): string[] {
  const isLoopback = (address: string): number => Number(/^\/(ip4\/127\.|ip6\/::1\/)/.test(address));
  return node
    .getMultiaddrs()
    .map((address) => address.toString().replace(/\/p2p\/\w+$/, ''))
    .filter((address) => tcpAddress(address) !== undefined)
    .sort((a, b) => isLoopback(a) - isLoopback(b))
    .slice(0, LIMITS.addresses);
}
