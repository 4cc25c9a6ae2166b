import type { Random } from '../driver/random.ts';
import type { Candidate, Forecast } from './decision.ts';

/** How far waits and transfer times stray from their estimates, as the deviation of the logarithm. */
const DELAY_SPREAD = 0.5;

export interface Belief {
  forecast: Forecast;
  /** How unsure the site's speed is. The task's own variation is the same anywhere, so it is not drawn. */
  doubt: number;
}

/** The time to a good result. A task that survives with chance p takes 1/p tries on average. */
export function costMs({ waitMs, stagingMs, runtimeMs, survival }: Forecast): number {
  return (waitMs + stagingMs + runtimeMs) / survival;
}

/**
 * Thompson sampling: one sample of each belief, best first. A site wins about as often as it is
 * likely to be the best, so gateways that hold the same advert do not all choose alike.
 */
export function draw(beliefs: readonly Belief[], random: Random): Candidate[] {
  return beliefs
    .map(({ forecast, doubt }) => {
      const { site, waitMs, stagingMs, runtimeMs, basis, survival, deadlineChance } = forecast;
      const delayMs = (waitMs + stagingMs) * random.factor(DELAY_SPREAD);
      const drawnMs = Math.round((delayMs + runtimeMs * random.factor(doubt)) / survival);
      return { site, waitMs, stagingMs, runtimeMs, basis, survival, deadlineChance, drawnMs };
    })
    .sort((a, b) => a.drawnMs - b.drawnMs);
}

/** P(a log-normal time is within `availableMs`), by the logistic approximation of the normal curve. */
export function chanceWithin(availableMs: number, medianMs: number, spread: number): number {
  if (availableMs <= 0) return 0;
  const score = Math.log(availableMs / medianMs) / Math.max(spread, 0.01);
  return 1 / (1 + Math.exp(-1.702 * score));
}
