import type { Rating, Ratings, SiteId } from '@intertie/protocol';
import type { Evidence } from './evidence.ts';

export interface Standing {
  /** The chance that the site finishes a task that it takes. */
  score: number;
  firstHand: Evidence;
  /** What others say, at the weight that it is given. */
  hearsay: Evidence;
  /** Enough has succeeded there to believe its report of a slow failure. */
  proven: boolean;
  /** How many of our tasks it may hold at once. */
  allowance: number;
}

/** Says how far each site can be relied on, this one included. */
export interface Reputation {
  standing(site: SiteId): Standing;
  /** Whether to send work there for now. A doubtful site is let through now and then. */
  trusts(site: SiteId): boolean;
  /** False while no failure of any site is known, so that none need be asked about. */
  doubtsAny(): boolean;
  /** `succeeded` is false only where the site is to blame. Returns whether others should now be told. */
  record(site: SiteId, succeeded: boolean): boolean;
  hear(reporter: SiteId, ratings: Ratings): void;
  /** Our first-hand evidence about others, to gossip. */
  ratings(): Rating[];
}
