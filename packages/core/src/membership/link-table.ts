import type { SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';

export const MAX_LINKS = 64;

/** Why a link is asked for: for work in hand or for gossip, for work that may come, for news, or by the other end. */
export type Claim = 'needed' | 'wanted' | 'errand' | 'incoming';

/** How long a link must have been idle to give way. Callers wait longest, or they would oust each other in a loop. */
const GIVES_WAY_AFTER_MS: Record<Claim, number> = {
  needed: 0,
  wanted: 5_000,
  errand: 5_000,
  incoming: 60_000,
};
/** One place in this many is kept for links that are needed. */
const PLACES_PER_SPARE = 16;

export interface Place {
  up: boolean;
  /** We dialled, so it is for us to hang up. The other end cannot know what we keep it for. */
  ours: boolean;
  /** It is only for an exchange of greetings, unless work comes of that. */
  brief: boolean;
  usedAtMs: number;
}

/** The links that are up or on their way, and which of them gives way to another. */
export class LinkTable {
  readonly places = new Map<SiteId, Place>();
  readonly bound: number;

  constructor(
    private readonly context: Context,
    private readonly isNeeded: (site: SiteId) => boolean,
  ) {
    this.bound = context.settings.maxLinks ?? MAX_LINKS;
  }

  count(matches: (place: Place) => boolean): number {
    let count = 0;
    for (const place of this.places.values()) if (matches(place)) count++;
    return count;
  }

  /** Undefined if there is no room for one more, even at an idle link's cost. */
  roomFor(claim: Claim): { ousts?: SiteId } | undefined {
    const spare = claim === 'needed' ? 0 : Math.floor(this.bound / PLACES_PER_SPARE);
    if (this.places.size < this.bound - spare) return {};
    let ousts: SiteId | undefined;
    let idleSinceMs = this.context.nowMs - GIVES_WAY_AFTER_MS[claim];
    for (const [site, { up, usedAtMs }] of this.places) {
      if (up && usedAtMs <= idleSinceMs && !this.isNeeded(site)) [ousts, idleSinceMs] = [site, usedAtMs];
    }
    return ousts && { ousts };
  }
}
