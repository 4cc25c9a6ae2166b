import { PROTOCOLS, type SiteId } from '@intertie/protocol';
import type { Connection } from '@libp2p/interface';
import { type Node, siteIdOf } from './node.ts';

const STRANGER_PATIENCE_MS = 10_000;
const MAX_STRANGERS = 64;

/** A member may open any protocol. One that is suspended keeps its link only to be told so. */
const PROTOCOLS_OF: Record<'worker' | 'suspended-member', string[]> = {
  worker: [PROTOCOLS.pool, PROTOCOLS.files],
  'suspended-member': [PROTOCOLS.handoff],
};

export type Role = 'member' | keyof typeof PROTOCOLS_OF;

/** Lets a stranger reach the join protocol and nothing else of use, libp2p's own protocols included, and not for long. */
export function keepOutStrangers(node: Node, roleOf: (site: SiteId) => Role | undefined): void {
  const isKnown = ({ remotePeer }: Connection): boolean => roleOf(siteIdOf(remotePeer)) !== undefined;
  node.use((stream, connection, next) => {
    const role = roleOf(siteIdOf(connection.remotePeer));
    const allowed = role === 'member' || (role !== undefined && PROTOCOLS_OF[role].includes(stream.protocol));
    // A worker that was removed or is suspended is a stranger, and reaches the pool only to be told so.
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
