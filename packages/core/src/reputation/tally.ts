import { capped, type Evidence, shareOf, sum } from './evidence.ts';

/** Older outcomes are scaled down so that together they never weigh more than this. */
const OUTCOMES_REMEMBERED = 200;
/** A run of equal outcomes that was less likely than this means that the site has changed. */
const UNLIKELY_RUN_CHANCE = 0.005;
const EVEN_PRIOR: Evidence = { successes: 0.5, failures: 0.5 };

/** Evidence that also tracks the current run of equal outcomes, in order to detect a change. */
export interface Tally extends Evidence {
  /** How many outcomes in a row were successes or, below zero, failures. */
  run: number;
  /** The chance of the run's outcome, as estimated before the run began. */
  runChance: number;
}

interface TallyOptions {
  memory?: number;
  /** Set if equal outcomes often come together, so that a run of them is no sign of a change. */
  comesInRuns?: boolean;
}

export const NO_TALLY: Tally = { successes: 0, failures: 0, run: 0, runChance: 1 };

export function decayed({ successes, failures, run, runChance }: Tally, factor: number): Tally {
  return { successes: successes * factor, failures: failures * factor, run, runChance };
}

/**
 * Adds an outcome. An unlikely run erases the contrary evidence, so that a long good record cannot hide a breakdown,
 * nor a bad record a repair.
 */
export function withOutcome(
  tally: Tally,
  succeeded: boolean,
  { memory = OUTCOMES_REMEMBERED, comesInRuns = false }: TallyOptions = {},
): Tally {
  const step = succeeded ? 1 : -1;
  const continues = Math.sign(tally.run) === step;
  const run = continues ? tally.run + step : step;
  const successChance = shareOf(sum(EVEN_PRIOR, tally));
  const runChance = continues ? tally.runChance : succeeded ? successChance : 1 - successChance;
  const hasChanged = continues && !comesInRuns && runChance ** Math.abs(run) < UNLIKELY_RUN_CHANCE;
  const { successes, failures } = capped(tally, memory);
  return succeeded
    ? { successes: successes + 1, failures: hasChanged ? 0 : failures, run, runChance }
    : { successes: hasChanged ? 0 : successes, failures: failures + 1, run, runChance };
}
