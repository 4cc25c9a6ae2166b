export interface Sample {
  ms: number;
  weight: number;
}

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
