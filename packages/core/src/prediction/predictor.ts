import type { RuntimeEstimate, SiteId } from '@intertie/protocol';
import type { Distribution } from './distribution.ts';
import type { Features } from './features.ts';

/** The best evidence that there was, from the most specific to the least. */
export type Basis = 'ran-there' | 'gossiped' | 'ran-elsewhere' | 'same-user' | 'time-limit' | 'default';

export interface Prediction {
  /** The best single guess. */
  likelyMs: number;
  /** At home's speed. Multiply by `slowness` for those at the site. */
  runtimes: Distribution;
  slowness: number;
  /** How unsure we are of this site's speed against home's, as the deviation of the logarithm. */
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
  /** Whether the prediction also rests on runs at that very site. Only an explanation needs it. */
  basisAt(features: Features, site: SiteId, prediction: Prediction): Basis;
  /** How many times longer tasks take there than at home. */
  slownessAt(site: SiteId): number;
  /** A task succeeded: ours at any site, or a guest here. */
  observe(features: Features, site: SiteId, runtimeMs: number): void;
  /** Replaces what `site` has said of its own runtimes. */
  receive(site: SiteId, estimates: readonly RuntimeEstimate[]): void;
  /** What to tell others of the runtimes here. */
  estimates(): RuntimeEstimate[];
}
