import type { Candidate, Forecast } from '../jobs/decision.ts';
import type { SiteOption } from '../matching/forecaster.ts';
import { type Random, seededRandom } from '../util/random.ts';

/** The uncertainty of waits and transfer times, as the standard deviation of their logarithm. */
const DELAY_SPREAD = 0.5;
/** A gap ten times as wide as the tightest counts as 58% slower. This saves wide gaps for wide tasks. */
const TIGHT_FIT_POWER = 0.2;
/** A site that is sure to miss the deadline counts as this many times slower than one that is sure to meet it. */
const MISS_FACTOR = 5;
const DRAWS_FOR_CHANCES = 2_000;

/** A task's own variation is the same at every site, so only the site's speed and its delays are sampled. */
function sampleMs(
  { waitMs, stagingMs, runtimeMs, doubt, survival, deadlineChance = 1 }: Forecast,
  handicap: number,
  random: Pick<Random, 'factor'>,
): number {
  const delayMs = (waitMs + stagingMs) * random.factor(DELAY_SPREAD);
  const toResultMs = (delayMs + handicap * runtimeMs * random.factor(doubt)) / survival;
  return toResultMs * MISS_FACTOR ** (1 - deadlineChance);
}

/**
 * Thompson sampling: takes one sample from each site's forecast, and sorts the best first. A site wins about as often
 * as it is likely to be the best, so gateways that hold the same advert do not all choose the same site.
 */
export function draw(options: readonly SiteOption[], random: Pick<Random, 'factor'>): Candidate[] {
  let [tightest, widest] = [Infinity, 0];
  for (const { gapCpus } of options) {
    if (gapCpus !== undefined) [tightest, widest] = [Math.min(tightest, gapCpus), Math.max(widest, gapCpus)];
  }
  return options
    .map(({ forecast, gapCpus }) => {
      const { site, waitMs, stagingMs, runtimeMs, doubt, basis, survival, terms, deadlineChance } = forecast;
      // With a deadline, prefer wide gaps: a site's last free CPUs are what lets its own urgent tasks start at once.
      const misfit =
        gapCpus === undefined ? 1 : deadlineChance === undefined ? gapCpus / tightest : widest / gapCpus;
      const handicap = misfit ** TIGHT_FIT_POWER;
      const drawnMs = Math.round(sampleMs(forecast, handicap, random));
      return {
        site,
        waitMs,
        stagingMs,
        transfer: forecast.transfer,
        runtimeMs,
        doubt,
        basis,
        survival,
        terms,
        deadlineChance,
        handicap,
        drawnMs,
      };
    })
    .sort((a, b) => a.drawnMs - b.drawnMs);
}

/** Estimates how often each candidate would win, by repeating the draw. Only `explain` needs this. */
export function drawChances(candidates: readonly Candidate[]): number[] {
  const random = seededRandom(1);
  const wins = candidates.map(() => 0);
  for (let round = 0; round < DRAWS_FOR_CHANCES && candidates.length > 0; round++) {
    const samples = candidates.map((candidate) => sampleMs(candidate, candidate.handicap, random));
    const winner = samples.indexOf(Math.min(...samples));
    wins[winner] = (wins[winner] ?? 0) + 1;
  }
  return wins.map((won) => won / DRAWS_FOR_CHANCES);
}
