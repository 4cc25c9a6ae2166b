/** Counts of attempts, which fade with time and so are not whole numbers. */
export interface Evidence {
  successes: number;
  failures: number;
}

/** By the wall clock, so that evidence fades while the gateway is down too. */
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

/** The same proportion, with at most this weight. */
export function capped(evidence: Evidence, maxWeight: number): Evidence {
  return weightOf(evidence) > maxWeight ? scaled(evidence, maxWeight / weightOf(evidence)) : evidence;
}

/** The share of successes. There must be some evidence. */
export function shareOf(evidence: Evidence): number {
  return evidence.successes / weightOf(evidence);
}
