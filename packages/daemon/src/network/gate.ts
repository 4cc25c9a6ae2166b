import { PROTOCOLS, type SiteId } from '@intertie/protocol';
import type { Connection } from '@libp2p/interface';
import { type Node, siteIdOf } from './node.ts';

const STRANGER_PATIENCE_MS = 10_000;
const MAX_STRANGERS = 64;

const WORKERS_PROTOCOLS: string[] = [PROTOCOLS.pool, PROTOCOLS.files];

export type Role = 'member' | 'worker';

/** Lets a stranger reach the join protocol and nothing else of use, libp2p's own protocols included, and not for long. */
export function keepOutStrangers(node: Node, roleOf: (site: SiteId) => Role | undefined): void {
  const isKnown = ({ remotePeer }: Connection): boolean => roleOf(siteIdOf(remotePeer)) !== undefined;
  node.use((stream, connection, next) => {
    const role = roleOf(siteIdOf(connection.remotePeer));
    const allowed = role === 'worker' ? WORKERS_PROTOCOLS.includes(stream.protocol) : role === 'member';
    // A worker that was removed is a stranger, and reaches the pool only to be told so.
    const mayBeRemovedWorker = role === undefined && stream.protocol === PROTOCOLS.pool;
    if (!allowed && !mayBeRemovedWorker && stream.protocol !== PROTOCOLS.join)
      throw new Error('not a member');
    next(stream, connection);
  });

  const strangers = new Set<Connection>();
  const review = (connection: Connection): void => {
    strangers.delete(connection);
    if (!isKnown(connection)) connection.abort(new Error('not a member'));
  };
  node.addEventListener('connection:open', ({ detail: connection }) => {
    if (connection.direction === 'outbound' || isKnown(connection)) return;
    // The oldest gives way, so that idle strangers cannot lock out one who has an invitation.
    const [oldest] = strangers;
    if (oldest && strangers.size >= MAX_STRANGERS) review(oldest);
    strangers.add(connection);
    setTimeout(review, STRANGER_PATIENCE_MS, connection).unref();
  });
}
