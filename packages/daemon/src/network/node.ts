import { createHash } from 'node:crypto';
import { noise } from '@chainsafe/libp2p-noise';
import { yamux } from '@chainsafe/libp2p-yamux';
import { UserError } from '@intertie/api';
import { LIMITS, type SiteId, TOPICS } from '@intertie/protocol';
import { circuitRelayServer } from '@libp2p/circuit-relay-v2';
import { type GossipSub, gossipsub, StrictNoSign } from '@libp2p/gossipsub';
import { type Identify, identify } from '@libp2p/identify';
import type { Connection, Libp2p, PeerId, PrivateKey } from '@libp2p/interface';
import { peerIdFromString } from '@libp2p/peer-id';
import { tcp } from '@libp2p/tcp';
import { createLibp2p } from 'libp2p';
import type { Config } from '../config/schema.ts';
import { tcpAddress } from './addresses.ts';
import { isRelayed, RESERVATION_MS, type Reservations } from './circuits.ts';
import { polyfillPromise } from './polyfill.ts';

export type Node = Libp2p<{ identify: Identify; gossip: GossipSub }>;

export const DIAL_TIMEOUT_MS = 10_000;
/** With the pause in `Channel`, this is what keeps memory flat while a large file passes. */
const STREAM_WINDOW_BYTES = 2 ** 20;
/** A busy gateway can miss a ping without being gone. */
const MIN_PING_TIMEOUT_MS = 20_000;
/** Pings are most of an idle gateway's work, and a dead connection need only be noticed within about a lease. */
const PING_GAP = { leastMs: 10_000, mostMs: 60_000 };
/** Yamux's own pings only size its windows. */
const ROUND_TRIP_EVERY_MS = 600_000;

export function siteIdOf(peer: PeerId): SiteId {
  return peer.toString() as SiteId;
}

/** It has no discovery and no bootstrap list: it dials only members and inviters. */
export function createNode(
  privateKey: PrivateKey,
  {
    listen,
    announce,
    relay,
    lease = 0,
  }: Pick<Config['network'], 'listen' | 'announce'> & Partial<Config['network']>,
  reservations?: Reservations,
): Promise<Node> {
  polyfillPromise();
  return createLibp2p({
    start: false,
    privateKey,
    addresses: { listen, announce },
    transports: [
      tcp({ dialOpts: { noDelay: true }, listenOpts: {} }),
      ...(reservations ? [reservations.transport] : []),
    ],
    connectionEncrypters: [noise()],
    streamMuxers: [
      yamux({
        keepAliveInterval: ROUND_TRIP_EVERY_MS,
        streamOptions: { maxStreamWindowSize: STREAM_WINDOW_BYTES },
      }),
    ],
    // The defaults suit a public network, and would throttle sites that share an address.
    connectionManager: {
      maxConnections: 3 * LIMITS.members,
      inboundConnectionThreshold: 200,
      maxIncomingPendingConnections: 256,
    },
    connectionMonitor: {
      pingInterval: Math.min(Math.max(lease / 2, PING_GAP.leastMs), PING_GAP.mostMs),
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

/** Only members get through the gate to it, so its circuits need none of a public relay's limits. */
function relayService(): ReturnType<typeof circuitRelayServer> {
  return circuitRelayServer({
    maxInboundHopStreams: LIMITS.members,
    maxOutboundStopStreams: LIMITS.members,
    reservations: {
      applyDefaultLimit: false,
      maxReservations: 2 * LIMITS.members,
      reservationTtl: RESERVATION_MS,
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
  // Nothing in flight needs a farewell, and a peer that has hung must not delay the stop.
  for (const connection of node.getConnections()) connection.abort(new Error('stopping'));
  await node.stop();
}

export function listenError(address: string, setting: string, code: string): UserError {
  const cause =
    code === 'EADDRINUSE'
      ? 'the port is in use. Stop the program that has it, or change'
      : `the system answers ${code}. Change`;
  return new UserError(`Cannot listen on ${address}: ${cause} ${setting} in intertie.toml.`);
}

/** Where others can reach us. Loopback comes last, since it helps only on this machine. */
export function ownAddresses(node: Node): string[] {
  const isLoopback = (address: string): number => Number(/^\/(ip4\/127\.|ip6\/::1\/)/.test(address));
  return node
    .getMultiaddrs()
    .map((address) => address.toString().replace(/\/p2p\/\w+$/, ''))
    .filter((address) => tcpAddress(address) !== undefined)
    .sort((a, b) => isLoopback(a) - isLoopback(b))
    .slice(0, LIMITS.addresses);
}

export function openConnections(node: Node, site: SiteId): Connection[] {
  return node.getConnections(peerIdFromString(site)).filter(({ status }) => status === 'open');
}

/** A direct one, if there is any. */
export function openConnection(node: Node, site: SiteId): Connection | undefined {
  const open = openConnections(node, site);
  return open.findLast((connection) => !isRelayed(connection)) ?? open.at(-1);
}

export async function connect(node: Node, site: SiteId, addresses: readonly string[]): Promise<Connection> {
  return openConnection(node, site) ?? dialDirectly(node, site, addresses);
}

/** The site's key is pinned: whoever else answers at these addresses is hung up on. */
export async function dialDirectly(
  node: Node,
  site: SiteId,
  addresses: readonly string[],
): Promise<Connection> {
  const targets = addresses.flatMap((address) => tcpAddress(address)?.encapsulate(`/p2p/${site}`) ?? []);
  if (targets.length === 0) throw new Error('it only dials out, and has not dialled this site');
  return node.dial(targets, { force: true, signal: AbortSignal.timeout(DIAL_TIMEOUT_MS) });
}

/** One line for people, from libp2p's nested errors. */
export function describeFailure(error: unknown): string {
  const { name, message, errors } = error as AggregateError;
  if (name === 'UnsupportedProtocolError')
    return 'it speaks another version of the protocol, so one of the two must upgrade';
  if (name === 'TimeoutError' || name === 'AbortError') return 'it does not answer in time';
  return errors?.[0] ? describeFailure(errors[0]) : message;
}
