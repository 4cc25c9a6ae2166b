import { PROTOCOLS, type SiteId } from '@intertie/protocol';
import type { Connection } from '@libp2p/interface';
import { type Node, siteIdOf } from './node.ts';

const STRANGER_PATIENCE_MS = 10_000;
const MAX_STRANGERS = 64;

/** Lets a stranger reach the join protocol and nothing else, libp2p's own protocols included, and not for long. */
export function keepOutStrangers(node: Node, isMember: (site: SiteId) => boolean): void {
  node.use((stream, connection, next) => {
    if (stream.protocol !== PROTOCOLS.join && !isMember(siteIdOf(connection.remotePeer)))
      throw new Error('not a member');
    next(stream, connection);
  });

  const strangers = new Set<Connection>();
  const review = (connection: Connection): void => {
    strangers.delete(connection);
    if (!isMember(siteIdOf(connection.remotePeer))) connection.abort(new Error('not a member'));
  };
  node.addEventListener('connection:open', ({ detail: connection }) => {
    if (connection.direction === 'outbound' || isMember(siteIdOf(connection.remotePeer))) return;
    // The oldest gives way, so that idle strangers cannot lock out one who has an invitation.
    const [oldest] = strangers;
    if (oldest && strangers.size >= MAX_STRANGERS) review(oldest);
    strangers.add(connection);
    setTimeout(review, STRANGER_PATIENCE_MS, connection).unref();
  });
}
