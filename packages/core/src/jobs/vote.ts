// Decides whether a task's runs at different sites are enough to believe its result.
import { contentHashOf, type Outcome, type SiteId, type Work } from '@intertie/protocol';

/** A site that is wrong more rarely than this is well rated. */
const MAX_WELL_RATED_ERROR_CHANCE = 0.02;
/** This many different results mean that the task is not deterministic, rather than that sites are faulty. */
const MAX_DISTINCT_RESULTS = 4;

export interface Ballot {
  site: SiteId;
  digest: string;
  errorChance: number;
  /** The site has been outvoted, so its result alone is not enough. */
  isCaught?: boolean;
}

export interface VoteRules {
  /** The chance of being right that the user asked for. */
  confidence: number;
  hasSiteLeft: boolean;
  /** Run the task again even if one site's result would be enough. */
  spotCheck: boolean;
}

/** `digest` identifies the leading result, and `sites` counts the sites that gave it. */
export type VoteResult =
  | { kind: 'again' }
  | { kind: 'not-deterministic' }
  | { kind: 'agreed' | 'unverified'; digest: string; sites: number; confidence: number };

export function isWellRated({ errorChance }: Ballot): boolean {
  return errorChance <= MAX_WELL_RATED_ERROR_CHANCE;
}

/** With declared outputs, stdout is only a log, and may well hold times and host names. */
export function digestOf({ outputs }: Work, outcome: Outcome): string {
  return `${outcome.outputs ? contentHashOf(outcome.outputs) : ''} ${(outputs.length === 0 && outcome.stdout?.hash) || ''}`;
}

/** Finds the likeliest result by Bayes' rule. It assumes the worst case, that wrong sites collude and so agree. */
function leaderOf(ballots: readonly Ballot[]): { digest: string; sites: number; confidence: number } {
  const results = new Map<string, { sites: number; odds: number }>();
  for (const { digest, errorChance } of ballots) {
    const { sites = 0, odds = 1 } = results.get(digest) ?? {};
    results.set(digest, { sites: sites + 1, odds: (odds * (1 - errorChance)) / errorChance });
  }
  // Each result's odds are relative to the case that all results are wrong, which adds the initial 1.
  const all = [...results.values()].reduce((sum, { odds }) => sum + odds, 1);
  return [...results]
    .map(([digest, { sites, odds }]) => ({ digest, sites, confidence: odds / all }))
    .reduce((best, other) => (other.confidence > best.confidence ? other : best));
}

/** Whether this result came from a single site, and that site has been outvoted before. */
export function restsOnCaught(ballots: readonly Ballot[], winning: string): boolean {
  const winners = ballots.filter(({ digest }) => digest === winning);
  return winners.length === 1 && winners[0]?.isCaught === true;
}

/** `ballots` must not be empty, and each must be from a different site. */
export function countVotes(ballots: readonly Ballot[], rules: VoteRules): VoteResult {
  const results = new Set(ballots.map(({ digest }) => digest)).size;
  const allDiffer = results > 1 && results === ballots.length;
  // If two well-rated sites differ, a third is asked, since one of the two may have become faulty.
  const isConclusive = !rules.hasSiteLeft || (results > 2 && ballots.filter(isWellRated).length > 1);
  if (results >= MAX_DISTINCT_RESULTS || (allDiffer && isConclusive)) return { kind: 'not-deterministic' };

  const leader = leaderOf(ballots);
  const wantsAnother =
    (leader.sites === 1 && (results > 1 || (rules.spotCheck && rules.hasSiteLeft))) ||
    restsOnCaught(ballots, leader.digest);
  if (leader.confidence >= rules.confidence && !wantsAnother) return { kind: 'agreed', ...leader };
  return rules.hasSiteLeft ? { kind: 'again' } : { kind: 'unverified', ...leader };
}
