import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';

const MAX_LINKS = 64;

export type Purpose =
  /** The link is for attempts in progress, or for gossip. */
  | 'needed'
  /** The link is for a waiting task that the site may take. */
  | 'wanted'
  /** The link is only to exchange adverts. */
  | 'adverts'
  /** The other end has dialled, and we do not know why. */
  | 'incoming';

/** How long a link must be idle before each purpose may evict it. Incoming links wait longest, to avoid a loop. */
const EVICTABLE_AFTER_MS: Record<Purpose, number> = {
  needed: 0,
  wanted: 5_000,
  adverts: 5_000,
  incoming: 60_000,
};
/** The table keeps one slot in this many for links that are `needed`. */
const SLOTS_PER_SPARE = 16;

/** The slot of a link that is up or being opened. */
export interface LinkSlot {
  up: boolean;
  /** The side that dialled also hangs up, since the other side cannot know what the link is kept for. */
  weDialled: boolean;
  /** The link is only for exchanging adverts, unless that leads to work. */
  isAdvertExchange: boolean;
  usedAtMs: number;
}

/** The bounded set of links that are up or being opened. It chooses which link to evict for a new one. */
export class LinkTable {
  readonly slots = new Map<SiteId, LinkSlot>();
  readonly bound: number;

  constructor(
    private readonly context: Context,
    private readonly isNeeded: (site: SiteId) => boolean,
  ) {
    this.bound = context.settings.maxLinks ?? MAX_LINKS;
  }

  count(matches: (slot: LinkSlot) => boolean): number {
    let count = 0;
    for (const slot of this.slots.values()) if (matches(slot)) count++;
    return count;
  }

  /** Undefined if there is no room for another link. `evict` names an idle link that must be closed first. */
  roomFor(purpose: Purpose): { evict?: SiteId } | undefined {
    const spare = purpose === 'needed' ? 0 : Math.floor(this.bound / SLOTS_PER_SPARE);
    if (this.slots.size < this.bound - spare) return {};
    let evict: SiteId | undefined;
    let idleSinceMs = this.context.nowMs - EVICTABLE_AFTER_MS[purpose];
    for (const [site, { up, usedAtMs }] of this.slots) {
      if (up && usedAtMs <= idleSinceMs && !this.isNeeded(site)) [evict, idleSinceMs] = [site, usedAtMs];
    }
    return evict && { evict };
  }
}
