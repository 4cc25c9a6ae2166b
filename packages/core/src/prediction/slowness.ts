/** A normal belief about the logarithm of how much longer tasks take at a site than at home. */
export interface Slowness {
  mean: number;
  variance: number;
}

export const UNKNOWN_SLOWNESS: Slowness = { mean: 0, variance: 0.5 ** 2 };
export const HOME_SLOWNESS: Slowness = { mean: 0, variance: 0 };

/** Added with each sample, so that the belief follows a site that changes. */
const DRIFT_VARIANCE = 0.02 ** 2;

/**
 * One step of a Kalman filter. `noise` is the variance of the sample's logarithm, so a workload
 * that always takes as long teaches much, and one that varies by itself teaches little.
 */
export function withRatio({ mean, variance }: Slowness, ratio: number, noise: number): Slowness {
  const doubt = variance + DRIFT_VARIANCE;
  const gain = doubt / (doubt + noise);
  return { mean: mean + gain * (Math.log(ratio) - mean), variance: (1 - gain) * doubt };
}
