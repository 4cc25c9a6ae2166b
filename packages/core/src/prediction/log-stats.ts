/** The mean and variance of the logarithms of recent samples: a log-normal belief in three numbers. */
export interface LogStats {
  samples: number;
  mean: number;
  variance: number;
}

/** Past this many samples the old ones fade, so that the belief follows a site that changes. */
const MEMORY_SAMPLES = 16;

/** Welford's update, which becomes an exponentially weighted one once `samples` stops growing. */
export function withSample(stats: LogStats | undefined, value: number): LogStats {
  const sample = Math.log(value);
  if (!stats) return { samples: 1, mean: sample, variance: 0 };
  const samples = Math.min(stats.samples + 1, MEMORY_SAMPLES);
  const weight = 1 / samples;
  const offset = sample - stats.mean;
  return {
    samples,
    mean: stats.mean + weight * offset,
    variance: (1 - weight) * (stats.variance + weight * offset ** 2),
  };
}

export function medianOf(stats: LogStats): number {
  return Math.exp(stats.mean);
}

/** One sample shows no variance, so a deviation of one counts as a sample too. */
export function spreadOf({ samples, variance }: LogStats): number {
  return Math.sqrt((samples * variance + 1) / (samples + 1));
}

/** By site. */
export type WorkloadHistory = Record<string, LogStats>;
