import { PROTOCOLS, type SiteId } from '@intertie/protocol';
import type { Connection } from '@libp2p/interface';
import { type Node, siteIdOf } from './node.ts';

/** A stranger is disconnected after this long, unless it has joined by then. */
const STRANGER_TIMEOUT_MS = 10_000;
const MAX_STRANGERS = 64;

export type Role = 'member' | 'suspended-member' | 'worker' | 'stranger';

const { join, handoff, pool, files } = PROTOCOLS;

/** This table says who may open which protocol. Only 'all' includes libp2p's own, such as gossip and the relay. */
const ALLOWED_PROTOCOLS: Record<Role, 'all' | string[]> = {
  member: 'all',
  // A suspended member keeps its link, so that it can be told of the suspension.
  'suspended-member': [join, handoff],
  worker: [join, pool, files],
  // A removed or suspended worker counts as a stranger. The pool answers it only with the reason.
  stranger: [join, pool],
};

/** Checks every stream against the table above, and limits how many strangers stay connected and for how long. */
export function installGate(node: Node, roleOf: (site: SiteId) => Role): void {
  const roleAt = ({ remotePeer }: Connection): Role => roleOf(siteIdOf(remotePeer));
  node.use((stream, connection, next) => {
    const allowed = ALLOWED_PROTOCOLS[roleAt(connection)];
    if (allowed !== 'all' && !allowed.includes(stream.protocol)) throw new Error('not a member');
    next(stream, connection);
  });

  const strangers = new Set<Connection>();
  const dropIfStranger = (connection: Connection): void => {
    strangers.delete(connection);
    if (roleAt(connection) === 'stranger') connection.abort(new Error('not a member'));
  };
  node.addEventListener('connection:open', ({ detail: connection }) => {
    if (connection.direction === 'outbound' || roleAt(connection) !== 'stranger') return;
    // The oldest connection is dropped, so that idle strangers cannot lock out a newcomer who has an invitation.
    const [oldest] = strangers;
    if (oldest && strangers.size >= MAX_STRANGERS) dropIfStranger(oldest);
    strangers.add(connection);
    setTimeout(dropIfStranger, STRANGER_TIMEOUT_MS, connection).unref();
  });
}
