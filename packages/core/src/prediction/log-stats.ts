/** The mean and variance of the logarithms of recent samples, which describe a log-normal distribution. */
export interface LogStats {
  samples: number;
  mean: number;
  variance: number;
}

/** Beyond this many samples the old ones lose weight, so that the statistics follow a site that changes. */
const SAMPLES_REMEMBERED = 16;

/** Welford's update, which becomes an exponentially weighted one once `samples` stops growing. */
export function withSample(stats: LogStats | undefined, value: number): LogStats {
  const sample = Math.log(value);
  if (!stats) return { samples: 1, mean: sample, variance: 0 };
  const samples = Math.min(stats.samples + 1, SAMPLES_REMEMBERED);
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

/** A single sample has no variance, so a prior sample with a standard deviation of one is added. */
export function spreadOf({ samples, variance }: LogStats): number {
  return Math.sqrt((samples * variance + 1) / (samples + 1));
}

/** The runtimes of one workload, by site. */
export type WorkloadHistory = Record<string, LogStats>;
