import { capped, type Evidence, shareOf, sum } from './evidence.ts';

/** Beyond this many outcomes, each new one pushes the older ones out a little. */
const MEMORY = 200;
/** A run of like outcomes that was less likely than this means that the site has changed. */
const UNLIKELY = 0.005;
const EVEN_PRIOR: Evidence = { successes: 0.5, failures: 0.5 };

/** Evidence that notices when it is out of date. */
export interface Tally extends Evidence {
  /** How many outcomes in a row were successes or, below zero, failures. */
  run: number;
  /** The chance of such an outcome, as it seemed before the run. */
  runChance: number;
}

export interface TallyOptions {
  memory?: number;
  /** Like outcomes often come together, so a run of them is no sign of a change. */
  comesInRuns?: boolean;
}

export const NO_TALLY: Tally = { successes: 0, failures: 0, run: 0, runChance: 1 };

export function decayed({ successes, failures, run, runChance }: Tally, factor: number): Tally {
  return { successes: successes * factor, failures: failures * factor, run, runChance };
}

/**
 * An unlikely run wipes out the contrary evidence, so a long good record cannot hide a breakdown, nor a bad
 * one a repair.
 */
export function withOutcome(
  tally: Tally,
  succeeded: boolean,
  { memory = MEMORY, comesInRuns = false }: TallyOptions = {},
): Tally {
  const step = succeeded ? 1 : -1;
  const continues = Math.sign(tally.run) === step;
  const run = continues ? tally.run + step : step;
  const successChance = shareOf(sum(EVEN_PRIOR, tally));
  const runChance = continues ? tally.runChance : succeeded ? successChance : 1 - successChance;
  const hasChanged = continues && !comesInRuns && runChance ** Math.abs(run) < UNLIKELY;
  const { successes, failures } = capped(tally, memory);
  return succeeded
    ? { successes: successes + 1, failures: hasChanged ? 0 : failures, run, runChance }
    : { successes: hasChanged ? 0 : successes, failures: failures + 1, run, runChance };
}
