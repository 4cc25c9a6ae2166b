/** Counts of attempts. They decay with time, so they are not whole numbers. */
export interface Evidence {
  successes: number;
  failures: number;
}

/** Evidence is dated by the wall clock, so that it also decays while the gateway is down. */
export interface Dated {
  at: number;
}

export const NO_EVIDENCE: Evidence = { successes: 0, failures: 0 };

export function weightOf({ successes, failures }: Evidence): number {
  return successes + failures;
}

export function scaled({ successes, failures }: Evidence, factor: number): Evidence {
  return { successes: successes * factor, failures: failures * factor };
}

export function sum(a: Evidence, b: Evidence): Evidence {
  return { successes: a.successes + b.successes, failures: a.failures + b.failures };
}

/** Scales the evidence down to at most `maxWeight`, and keeps its proportion of successes. */
export function capped(evidence: Evidence, maxWeight: number): Evidence {
  return weightOf(evidence) > maxWeight ? scaled(evidence, maxWeight / weightOf(evidence)) : evidence;
}

/** The share of successes. There must be some evidence. */
export function shareOf(evidence: Evidence): number {
  return evidence.successes / weightOf(evidence);
}
