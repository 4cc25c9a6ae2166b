import { sumBy } from 'es-toolkit';

export interface Sample {
  ms: number;
  weight: number;
}

/** The ratio of the smaller value to the larger: one for equal values, and near zero for very different ones. */
export function similarity(a: number, b: number): number {
  return Math.min(a, b) / Math.max(a, b);
}

/** This many points keep the tails of a sum, and are few enough to be quick. */
const POINTS_IN_A_SUM = 20;
const SUM_QUANTILES = Array.from({ length: POINTS_IN_A_SUM }, (_, at) => (at + 0.5) / POINTS_IN_A_SUM);
const PERCENTILES = Array.from({ length: 100 }, (_, at) => (at + 1) / 100);
/** A task that has outlasted every sample is expected to go on for one of these multiples of its time so far. */
const OVERRUN_SHARES = [0.1, 0.5, 1, 2];

/** The distribution of a duration, as weighted samples. It assumes no shape, since real runtimes have several peaks. */
export class Distribution {
  /** The samples are sorted with the shortest first. */
  readonly samples: readonly Sample[];
  readonly #weight: number;

  /** Sorts and keeps the given list. It must not be empty, and every duration must be above zero. */
  constructor(samples: Sample[]) {
    this.samples = samples.sort((a, b) => a.ms - b.ms);
    this.#weight = sumBy(samples, ({ weight }) => weight);
  }

  /**
   * Applies `rule` to the distributions' first percentiles, then to their second, and so on. This treats them as fully
   * correlated, which suits predictions that rest on the same history.
   */
  static combine(parts: readonly Distribution[], rule: (durations: number[]) => number): Distribution {
    const columns = parts.map((each) => each.#quantiles(PERCENTILES));
    return new Distribution(
      PERCENTILES.map((_, at) => ({ ms: rule(columns.map((column) => column[at] ?? 0)), weight: 1 })),
    );
  }

  /** A mixture, which follows each distribution with a chance in proportion to its weight. */
  static mix(parts: readonly { distribution: Distribution; weight: number }[]): Distribution {
    return new Distribution(
      parts.flatMap(({ distribution, weight }) =>
        distribution.#quantiles(SUM_QUANTILES).map((ms) => ({ ms, weight })),
      ),
    );
  }

  /** The least duration that this share of the weight does not exceed. */
  quantile(share: number): number {
    let left = share * this.#weight;
    for (const { ms, weight } of this.samples) {
      left -= weight;
      if (left <= 0) return ms;
    }
    return this.samples.at(-1)?.ms ?? 0;
  }

  shareWithin(maxMs: number): number {
    let within = 0;
    for (const { ms, weight } of this.samples) if (ms <= maxMs) within += weight;
    return within / this.#weight;
  }

  meanOf(value: (ms: number) => number): number {
    let sum = 0;
    for (const { ms, weight } of this.samples) sum += value(ms) * weight;
    return sum / this.#weight;
  }

  map(change: (ms: number) => number): Distribution {
    return new Distribution(this.samples.map(({ ms, weight }) => ({ ms: Math.max(1, change(ms)), weight })));
  }

  /** The distribution of the sum of this duration and an independent one. */
  plus(other: Distribution): Distribution {
    const shares = new Map<number, number>();
    for (const point of other.#quantiles(SUM_QUANTILES)) shares.set(point, (shares.get(point) ?? 0) + 1);
    return new Distribution(
      [...shares].flatMap(([point, share]) =>
        this.samples.map(({ ms, weight }) => ({ ms: ms + point, weight: weight * share })),
      ),
    );
  }

  /**
   * The distribution of the remaining time after `elapsedMs`. The more samples have been outlasted, the more weight
   * goes to an overrun, so a sample at the time limit is never the only possibility left.
   */
  after(elapsedMs: number, limitMs = Infinity): Distribution {
    const left = this.samples.flatMap(({ ms, weight }) =>
      ms > elapsedMs ? { ms: ms - elapsedMs, weight } : [],
    );
    const outlasted = this.shareWithin(elapsedMs) / (this.shareWithin(limitMs - 1) || 1);
    const overruns = OVERRUN_SHARES.map((share) => ({
      ms: Math.max(1, Math.min(share * elapsedMs, limitMs - elapsedMs)),
      weight: Math.min(1, outlasted) ** 2 / OVERRUN_SHARES.length,
    }));
    return new Distribution(outlasted > 0 ? [...left, ...overruns] : left);
  }

  /** The sample p with the best expected accuracy, min(p, t) / max(p, t), over the true duration t. */
  likeliest(): number {
    let [below, above] = [0, 0];
    for (const { ms, weight } of this.samples) above += weight / ms;
    let [best, bestAccuracy] = [0, -1];
    for (const { ms, weight } of this.samples) {
      const accuracy = below / ms + above * ms;
      if (accuracy > bestAccuracy) [best, bestAccuracy] = [ms, accuracy];
      below += weight * ms;
      above -= weight / ms;
    }
    return best;
  }

  /** Like `quantile`, for shares in rising order and in one pass. */
  #quantiles(shares: readonly number[]): number[] {
    const durations: number[] = [];
    let within = 0;
    for (const { ms, weight } of this.samples) {
      within += weight;
      while (within / this.#weight >= (shares[durations.length] ?? Infinity)) durations.push(ms);
    }
    return shares.map((_, at) => durations[at] ?? this.samples.at(-1)?.ms ?? 0);
  }
}
