import type { SiteId } from '@intertie/protocol';
import type { Connection, Stream } from '@libp2p/interface';
import { peerIdFromString } from '@libp2p/peer-id';
import { tcpAddress } from '../config/addresses.ts';
import { isRelayed } from './circuits.ts';
import type { Node } from './node.ts';

export const DIAL_TIMEOUT_MS = 10_000;

export function openConnections(node: Node, site: SiteId): Connection[] {
  return node.getConnections(peerIdFromString(site)).filter(({ status }) => status === 'open');
}

/** Prefers a direct connection to a relayed one. */
export function openConnection(node: Node, site: SiteId): Connection | undefined {
  const open = openConnections(node, site);
  return open.findLast((connection) => !isRelayed(connection)) ?? open.at(-1);
}

export async function connect(node: Node, site: SiteId, addresses: readonly string[]): Promise<Connection> {
  return openConnection(node, site) ?? dialDirectly(node, site, addresses);
}

/** The dial names the site's key, so it fails if any other machine answers at these addresses. */
export async function dialDirectly(
  node: Node,
  site: SiteId,
  addresses: readonly string[],
): Promise<Connection> {
  const targets = addresses.flatMap((address) => tcpAddress(address)?.encapsulate(`/p2p/${site}`) ?? []);
  if (targets.length === 0) throw new Error('it only dials out, and has not dialled this site');
  return node.dial(targets, { force: true, signal: AbortSignal.timeout(DIAL_TIMEOUT_MS) });
}

export function openStream(connection: Connection, protocol: string): Promise<Stream> {
  return connection.newStream(protocol, { signal: AbortSignal.timeout(DIAL_TIMEOUT_MS) });
}

/** Turns libp2p's nested errors into one line for a user. */
export function describeFailure(error: unknown): string {
  const { name, message, errors } = error as AggregateError;
  if (name === 'UnsupportedProtocolError')
    return 'it speaks another version of the protocol, so one of the two must upgrade';
  if (name === 'TimeoutError' || name === 'AbortError') return 'it does not answer in time';
  return errors?.[0] ? describeFailure(errors[0]) : message;
}
