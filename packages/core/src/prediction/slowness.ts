import { median } from 'es-toolkit';

/** A normal distribution of the logarithm of how much longer tasks take at a site than at home. */
export interface Slowness {
  mean: number;
  variance: number;
}

export const HOME_SLOWNESS: Slowness = { mean: 0, variance: 0 };
const UNKNOWN_SLOWNESS: Slowness = { mean: 0, variance: 0.5 ** 2 };

/** The median of this many ratios follows a change of speed within about twenty tasks. */
const RATIOS_KEPT = 41;
/** The ratio of a normal distribution's standard deviation to its median absolute deviation. */
const MAD_TO_DEVIATION = 1.4826;

/** Appends the logarithm of `ratio`, which is a runtime at the site over that of the same work at home. */
export function withRatio(logRatios: readonly number[], ratio: number): number[] {
  return [...logRatios.slice(1 - RATIOS_KEPT), Math.log(ratio)];
}

/**
 * Many tasks repeat their last runtime closely and the rest vary wildly, so the median finds the site's speed where a
 * mean would not. The result is shrunk towards equal speeds according to its standard error.
 */
export function slownessFrom(logRatios: readonly number[], sampleCount = logRatios.length): Slowness {
  if (sampleCount === 0) return UNKNOWN_SLOWNESS;
  const centre = median(logRatios);
  const deviation = MAD_TO_DEVIATION * median(logRatios.map((value) => Math.abs(value - centre)));
  // This is the variance of a median. A prior sample with a deviation of one is added, as one sample has none.
  const error = ((Math.PI / 2) * sampleCount * deviation ** 2 + 1) / (sampleCount + 1) / sampleCount;
  const weight = UNKNOWN_SLOWNESS.variance / (UNKNOWN_SLOWNESS.variance + error);
  return { mean: weight * centre, variance: weight * error };
}
