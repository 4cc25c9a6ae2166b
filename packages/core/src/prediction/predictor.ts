import type { RuntimeEstimate, SiteId } from '@intertie/protocol';
import type { Features } from './features.ts';

/** The best evidence that there was, from the most specific to the least. */
export type Basis = 'ran-there' | 'gossiped' | 'ran-elsewhere' | 'same-program' | 'time-limit' | 'default';

export interface Prediction {
  medianMs: number;
  /** How much single tasks differ, as the standard deviation of the logarithm. */
  spread: number;
  /** How unsure we are of this site's speed against home's, in the same unit. */
  doubt: number;
  basis: Basis;
}

/** The figure that schedulers plan with, and that offers carry. */
export function expectedMs({ medianMs }: Prediction): number {
  return Math.ceil(medianMs);
}

/** Says how long a task would run at a site, without sending it there. */
export interface Predictor {
  predict(features: Features, site: SiteId): Prediction;
  /** A task succeeded: ours at any site, or a guest here. */
  observe(features: Features, site: SiteId, runtimeMs: number): void;
  /** Replaces what `site` has said of its own runtimes. */
  hear(site: SiteId, estimates: readonly RuntimeEstimate[]): void;
  /** What to tell others of the runtimes here. */
  estimates(): RuntimeEstimate[];
}
