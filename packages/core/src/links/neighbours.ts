import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { Members } from '../membership/members.ts';
import type { PeerTable } from '../sites/peer-table.ts';

/** A site picks this many neighbours and about as many pick it, which gives gossipsub the six or so that it wants. */
const NEIGHBOURS = 4;
const RELAYS = 2;

/** The few members that a gateway stays linked to even without work, to carry gossip and to act as relays. */
export class Neighbours {
  readonly #relays = new Set<SiteId>();
  #dialable: SiteId[] = [];
  #chosen: SiteId[] = [];

  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly peers: PeerTable,
    private readonly maxLinks: number,
  ) {}

  /** The members that had an address at the last `rank`, the most wanted first. */
  get dialable(): readonly SiteId[] {
    return this.#dialable;
  }

  get chosen(): readonly SiteId[] {
    return this.#chosen;
  }

  rank(): void {
    this.#dialable = byAffinity(this.context.settings.self, this.members);
  }

  /** Whether the site has gained its first address, or lost its last, since the last `rank`. */
  hasChangedDialability(site: SiteId): boolean {
    return this.#dialable.includes(site) !== this.#hasAddress(site);
  }

  setRelaying(site: SiteId, relays: boolean): void {
    if (relays) this.#relays.add(site);
    else this.#relays.delete(site);
  }

  /** Relays are added if nobody can dial this site, or one of the sites that it is `inTouchWith`. */
  choose(inTouchWith: () => SiteId[]): void {
    const isPresent = (site: SiteId): boolean => !!this.members.get(site) && !this.peers.get(site).absence;
    const wanted = Math.min(NEIGHBOURS, Math.ceil(this.maxLinks / 3));
    this.#chosen = [];
    for (const site of this.#dialable) if (isPresent(site) && this.#chosen.push(site) === wanted) break;
    if (this.#relays.size === 0) return;
    const usesRelays =
      this.context.settings.dialsOut || inTouchWith().some((site) => !this.#hasAddress(site));
    // Every site sorts the relays alike, so that both ends of a link choose the same ones.
    if (usesRelays) this.#chosen.push(...[...this.#relays].filter(isPresent).sort().slice(0, RELAYS));
  }

  #hasAddress(site: SiteId): boolean {
    return Boolean(this.members.get(site)?.addresses.length);
  }
}

/**
 * Orders the dialable members by preference as neighbours. The order is pseudo-random and differs at each site, and a
 * graph in which each node picks a few others at random is connected. The order never changes, so after a partition the
 * two halves return to the links that joined them.
 */
function byAffinity(self: SiteId, members: Members): SiteId[] {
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
