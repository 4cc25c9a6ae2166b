export interface Sample {
  ms: number;
  weight: number;
}

/** One for equals, and towards zero as they part. */
export function likeness(a: number, b: number): number {
  return Math.min(a, b) / Math.max(a, b);
}

/** Enough to keep a sum's tails, and few enough that it is quick. */
const POINTS_IN_A_SUM = 20;

/** A belief about a duration, as weighted samples. It takes no shape for granted, since real runtimes have several peaks. */
export class Distribution {
  /** Shortest first. */
  readonly samples: readonly Sample[];
  readonly #weight: number;

  /** Takes the list over. It must not be empty, and every duration must be above zero. */
  constructor(samples: Sample[]) {
    this.samples = samples.sort((a, b) => a.ms - b.ms);
    this.#weight = samples.reduce((all, { weight }) => all + weight, 0);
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

  shareWithin(mostMs: number): number {
    let within = 0;
    for (const { ms, weight } of this.samples) if (ms <= mostMs) within += weight;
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
    const points = Array.from({ length: POINTS_IN_A_SUM }, (_, at) =>
      other.quantile((at + 0.5) / POINTS_IN_A_SUM),
    );
    const shares = new Map<number, number>();
    for (const point of points) shares.set(point, (shares.get(point) ?? 0) + 1);
    return new Distribution(
      [...shares].flatMap(([point, share]) =>
        this.samples.map(({ ms, weight }) => ({ ms: ms + point, weight: weight * share })),
      ),
    );
  }

  /** What is left once it has lasted `elapsedMs`. Past every sample, it may well last as long again. */
  after(elapsedMs: number): Distribution {
    const left = this.samples.flatMap(({ ms, weight }) =>
      ms > elapsedMs ? { ms: ms - elapsedMs, weight } : [],
    );
    return new Distribution(
      left.length > 0
        ? left
        : [0.1, 0.5, 1, 2].map((share) => ({ ms: Math.max(1, share * elapsedMs), weight: 1 })),
    );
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
}
