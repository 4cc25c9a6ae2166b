const BAND_TOPS = [0.6, 0.8, 0.9, 0.97, 1];

export interface SurvivalBand {
  /** The band's attempts were given a chance of at most this, and above the previous band's. */
  upTo: number;
  attempts: number;
  predicted: number;
  observed: number;
}

/** The chance of survival that gateways gave each attempt as they placed it, beside what became of it. */
export class SurvivalCalibration {
  readonly #sums = BAND_TOPS.map((upTo) => ({ upTo, attempts: 0, chances: 0, survivors: 0 }));

  add(chance: number, survived: boolean): void {
    const sums = this.#sums.find(({ upTo }) => chance <= upTo);
    if (!sums) return;
    sums.attempts++;
    sums.chances += chance;
    sums.survivors += Number(survived);
  }

  bands(): SurvivalBand[] {
    const share = (sum: number, attempts: number): number => Number((sum / attempts).toFixed(4));
    return this.#sums
      .filter(({ attempts }) => attempts > 0)
      .map(({ upTo, attempts, chances, survivors }) => ({
        upTo,
        attempts,
        predicted: share(chances, attempts),
        observed: share(survivors, attempts),
      }));
  }
}
