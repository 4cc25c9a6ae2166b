import { clamp } from 'es-toolkit';
import type { StoredMap } from '../context/stored-map.ts';

const KEY = 'deadlines';
const LEARNING_RATE = 0.01;
/** Chances are kept this far from zero and one, so that their log-odds stay finite. */
const LEAST_CHANCE = 0.01;
/** The initial weights pass the forecast's own chance through unchanged. */
const FIRST_WEIGHTS = [0, 1, 0];

/** The inputs of the regression, which come from a forecast. */
export interface DeadlineFeatures {
  /** The chance of finishing by the deadline. */
  finishing: number;
  /** The chance of starting within the first half of the time until the deadline. */
  startingEarly: number;
}

function inputsOf({ finishing, startingEarly }: DeadlineFeatures): number[] {
  const logOdds = (chance: number): number => {
    const bounded = clamp(chance, LEAST_CHANCE, 1 - LEAST_CHANCE);
    return Math.log(bounded / (1 - bounded));
  };
  return [1, logOdds(finishing), logOdds(startingEarly)];
}

/**
 * Users know more about their tasks than any forecast, and set deadlines to suit them. So the forecast chance is
 * corrected by how often similar deadlines were really met, with a logistic regression that is learned online.
 */
export class DeadlineCalibration {
  readonly #weights: number[];

  constructor(private readonly table: StoredMap<number[]>) {
    this.#weights = table.get(KEY) ?? [...FIRST_WEIGHTS];
  }

  chance(deadline: DeadlineFeatures): number {
    const score = inputsOf(deadline).reduce((sum, input, at) => sum + input * (this.#weights[at] ?? 0), 0);
    return 1 / (1 + Math.exp(-score));
  }

  observe(deadline: DeadlineFeatures, met: boolean): void {
    const step = LEARNING_RATE * (Number(met) - this.chance(deadline));
    for (const [at, input] of inputsOf(deadline).entries())
      this.#weights[at] = (this.#weights[at] ?? 0) + step * input;
    this.table.set(KEY, this.#weights);
  }
}
