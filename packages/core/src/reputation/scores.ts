// From evidence to the figures that decisions use.
import { capped, type Evidence, NO_EVIDENCE, scaled, shareOf, sum, weightOf } from './evidence.ts';

/** A member was invited, so it starts out believed, but only by a few tasks' worth. */
const PRIORS = {
  finishes: { successes: 4.75, failures: 0.25 },
  punctual: { successes: 5, failures: 0 },
  right: { successes: 9.5, failures: 0.5 },
};
/** A site is avoided below these. */
const LEAST = { finishes: 0.75, right: 0.85 };
const LEAST_RIGHT_BY_HEARSAY = 0.91;
const MAX_HEARSAY_WEIGHT = 20;
/** With this many outcomes of our own, what others say counts for a quarter. */
const OWN_WEIGHT_TO_DOMINATE = 2;

export interface Score {
  /** The chance that it goes well next time. */
  chance: number;
  firstHand: Evidence;
  /** What others say, at the weight that it is given. */
  hearsay: Evidence;
}

/** The mean of a beta distribution. Hearsay is capped, and gives way as our own evidence grows. */
export function scoreOf(aspect: keyof typeof PRIORS, own: Evidence, reported = NO_EVIDENCE): Score {
  const firstHand = { successes: own.successes, failures: own.failures };
  const hearsayWeight = (OWN_WEIGHT_TO_DOMINATE / (OWN_WEIGHT_TO_DOMINATE + weightOf(own))) ** 2;
  const hearsay = scaled(capped(reported, MAX_HEARSAY_WEIGHT), hearsayWeight);
  const seen = sum(PRIORS[aspect], own);
  // Praise is cheap, so it can offset a warning but never lift a site above what we have seen of it.
  return { chance: Math.min(shareOf(seen), shareOf(sum(seen, hearsay))), firstHand, hearsay };
}

/**
 * A claim that a site cheats can be checked only by verifying. So hearsay alone can have every result
 * of a site checked, but never the site avoided, or two agreeing sites disbelieved.
 */
export function rightScoreOf(own: Evidence, reported: Evidence): Score {
  const { chance, firstHand, hearsay } = scoreOf('right', own, reported);
  const floor = Math.min(scoreOf('right', own).chance, LEAST_RIGHT_BY_HEARSAY);
  return { chance: Math.max(chance, floor), firstHand, hearsay };
}

export function isTooLow(aspect: keyof typeof LEAST, { chance }: Score): boolean {
  return chance < LEAST[aspect];
}
