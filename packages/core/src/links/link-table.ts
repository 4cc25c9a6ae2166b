import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';

const MAX_LINKS = 64;

/** Why a link is asked for. */
export type Purpose =
  /** For work in hand, or for gossip. */
  | 'needed'
  /** For a waiting task that the site may take. */
  | 'wanted'
  /** Only to exchange adverts. */
  | 'adverts'
  /** The other end has dialled, and we do not know why. */
  | 'incoming';

/** How long a link must have been idle to give way. Callers wait longest, or they would evict each other in a loop. */
const EVICTABLE_AFTER_MS: Record<Purpose, number> = {
  needed: 0,
  wanted: 5_000,
  adverts: 5_000,
  incoming: 60_000,
};
/** One place in this many is kept for links that are needed. */
const SLOTS_PER_SPARE = 16;

/** One of the bounded number of links, up or being opened. */
export interface LinkSlot {
  up: boolean;
  /** We dialled, so it is for us to hang up. The other end cannot know what we keep it for. */
  weDialled: boolean;
  /** It is only for an exchange of greetings, unless work comes of that. */
  isAdvertExchange: boolean;
  usedAtMs: number;
}

/** The links that are up or on their way, and which of them gives way to another. */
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

  /** Undefined if there is no room for one more. `evict` names the idle link that must be closed first. */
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
