// Turns counts of successes and failures into the chances that decisions use.
import { capped, type Evidence, NO_EVIDENCE, scaled, shareOf, sum, weightOf } from './evidence.ts';

/** A member was invited, so it starts out trusted, but the prior weighs only as much as a few tasks. */
const PRIORS = {
  finishes: { successes: 4.75, failures: 0.25 },
  punctual: { successes: 5, failures: 0 },
  right: { successes: 9.5, failures: 0.5 },
};
/** A site is avoided if its chance falls below these. */
const MIN_CHANCE = { finishes: 0.75, right: 0.85 };
const MIN_RIGHT_CHANCE_FROM_REPORTS = 0.91;
const MAX_HEARSAY_WEIGHT = 20;
/** Once we have this many outcomes of our own, other sites' reports have a quarter of their full weight. */
const OWN_WEIGHT_TO_DOMINATE = 2;

export interface Score {
  /** The chance of a good outcome next time. */
  chance: number;
  firstHand: Evidence;
  /** Other sites' reports, scaled to the weight that they were given. */
  hearsay: Evidence;
}

/** The mean of a beta distribution. Other sites' reports are capped, and lose weight as our own evidence grows. */
export function scoreOf(aspect: keyof typeof PRIORS, own: Evidence, reported = NO_EVIDENCE): Score {
  const firstHand = { successes: own.successes, failures: own.failures };
  const hearsayWeight = (OWN_WEIGHT_TO_DOMINATE / (OWN_WEIGHT_TO_DOMINATE + weightOf(own))) ** 2;
  const hearsay = scaled(capped(reported, MAX_HEARSAY_WEIGHT), hearsayWeight);
  const seen = sum(PRIORS[aspect], own);
  // Good reports are easy to fake, so they can offset bad ones but never lift a site above our own observations.
  return { chance: Math.min(shareOf(seen), shareOf(sum(seen, hearsay))), firstHand, hearsay };
}

/**
 * A claim that a site cheats can be checked only by verifying its results. So reports alone can cause every result of a
 * site to be checked, but never cause the site to be avoided, or two agreeing sites to be disbelieved.
 */
export function rightScoreOf(own: Evidence, reported: Evidence): Score {
  const { chance, firstHand, hearsay } = scoreOf('right', own, reported);
  const floor = Math.min(scoreOf('right', own).chance, MIN_RIGHT_CHANCE_FROM_REPORTS);
  return { chance: Math.max(chance, floor), firstHand, hearsay };
}

export function isTooLow(aspect: keyof typeof MIN_CHANCE, { chance }: Score): boolean {
  return chance < MIN_CHANCE[aspect];
}
