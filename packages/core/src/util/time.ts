export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

/** The share of its original weight that evidence of this age still has. */
export function decayFactor(ageMs: number, halfLifeMs: number): number {
  return 0.5 ** (ageMs / halfLifeMs);
}
