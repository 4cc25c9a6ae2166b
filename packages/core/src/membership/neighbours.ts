import type { SiteId } from '@intertie/protocol';
import type { Members } from './members.ts';

/**
 * The members that can be dialled, in the order in which a site wants them as neighbours. The order is as
 * good as random and differs at each site, and a graph in which each node picks a few others at random is
 * connected. It never changes, so the two halves of a partition come back to the links that joined them.
 */
export function byAffinity(self: SiteId, members: Members): SiteId[] {
  const seed = digest(self, 0x811c9dc5);
  return members
    .all()
    .filter(({ addresses }) => addresses.length > 0)
    .map(({ site }) => ({ site, affinity: digest(site, seed) }))
    .sort((a, b) => a.affinity - b.affinity)
    .map(({ site }) => site);
}

/** A multiplicative hash. Without the shift, ids that end alike would sort together. */
function digest(text: string, seed: number): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}
