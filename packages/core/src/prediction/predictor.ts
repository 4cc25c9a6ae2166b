import type { RuntimeEstimate, SiteId } from '@intertie/protocol';
import type { Distribution } from './distribution.ts';
import type { Features } from './features.ts';

/** The evidence that a prediction rests on, from the most specific to the least. */
export type Basis = 'ran-there' | 'gossiped' | 'ran-elsewhere' | 'same-user' | 'time-limit' | 'default';

export interface Prediction {
  /** The best single guess. */
  likelyMs: number;
  /** Runtimes at home's speed. Multiply by `slowness` to get those at the site. */
  runtimes: Distribution;
  slowness: number;
  /** The uncertainty of this site's speed relative to home's, as the standard deviation of its logarithm. */
  doubt: number;
  basis: Basis;
}

/** The figure that schedulers plan with, and that offers carry. */
export function expectedMs({ likelyMs }: Prediction): number {
  return Math.ceil(likelyMs);
}

/** Says how long a task would run at a site, without sending it there. */
export interface Predictor {
  predict(features: Features, site: SiteId): Prediction;
  /** Refines the basis by whether there were runs at that very site. Only `explain` needs this. */
  basisAt(features: Features, site: SiteId, prediction: Prediction): Basis;
  /** How many times longer tasks take there than at home. */
  slownessAt(site: SiteId): number;
  /** Learns from a task that succeeded: one of ours at any site, or a guest here. */
  observe(features: Features, site: SiteId, runtimeMs: number): void;
  /** Replaces the runtimes that `site` has gossiped about itself. */
  receive(site: SiteId, estimates: readonly RuntimeEstimate[]): void;
  /** The runtimes at this site, for our advert. */
  estimates(): RuntimeEstimate[];
}
