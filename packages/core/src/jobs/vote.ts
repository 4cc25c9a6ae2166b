// Whether the runs of a task at different sites are enough to believe its result.
import { contentHashOf, type Outcome, type SiteId, type Work } from '@intertie/protocol';

/** A site that is wrong more rarely than this is well rated. */
const WELL_RATED_ERROR = 0.02;
/** So many different results are no longer the work of bad sites. */
const MAX_DIFFERENT = 4;

export interface Ballot {
  site: SiteId;
  digest: string;
  errorChance: number;
  /** The site has been outvoted, so its word alone does not count. */
  isCaught?: boolean;
}

export interface VoteRules {
  /** The chance of being right that the user asked for. */
  confidence: number;
  hasSiteLeft: boolean;
  /** Run it again even if one site's word would do. */
  spotCheck: boolean;
}

/** `digest` is that of the leading result, and `sites` how many gave it. */
export type VoteResult =
  | { kind: 'again' }
  | { kind: 'not-deterministic' }
  | { kind: 'agreed' | 'unverified'; digest: string; sites: number; confidence: number };

export function isWellRated({ errorChance }: Ballot): boolean {
  return errorChance <= WELL_RATED_ERROR;
}

/** With declared outputs, stdout is only a log, and may well hold times and host names. */
export function digestOf({ outputs }: Work, outcome: Outcome): string {
  return `${outcome.outputs ? contentHashOf(outcome.outputs) : ''} ${(outputs.length === 0 && outcome.stdout?.hash) || ''}`;
}

/** By Bayes' rule, and for the worst case: that wrong results agree, because their sites collude. */
function leaderOf(ballots: readonly Ballot[]): { digest: string; sites: number; confidence: number } {
  const results = new Map<string, { sites: number; odds: number }>();
  for (const { digest, errorChance } of ballots) {
    const { sites = 0, odds = 1 } = results.get(digest) ?? {};
    results.set(digest, { sites: sites + 1, odds: (odds * (1 - errorChance)) / errorChance });
  }
  // Each result's odds are against all of them being wrong, which is the one that starts the sum.
  const all = [...results.values()].reduce((sum, { odds }) => sum + odds, 1);
  return [...results]
    .map(([digest, { sites, odds }]) => ({ digest, sites, confidence: odds / all }))
    .reduce((best, other) => (other.confidence > best.confidence ? other : best));
}

/** Whether the only site that gave this result is one whose word alone does not count. */
export function restsOnCaught(ballots: readonly Ballot[], winning: string): boolean {
  const winners = ballots.filter(({ digest }) => digest === winning);
  return winners.length === 1 && winners[0]?.isCaught === true;
}

/** There is at least one ballot, and each is from a different site. */
export function countVotes(ballots: readonly Ballot[], rules: VoteRules): VoteResult {
  const results = new Set(ballots.map(({ digest }) => digest)).size;
  const allDiffer = results > 1 && results === ballots.length;
  // Two well-rated sites that differ are given a third, since one of them may have turned bad.
  const isConclusive = !rules.hasSiteLeft || (results > 2 && ballots.filter(isWellRated).length > 1);
  if (results >= MAX_DIFFERENT || (allDiffer && isConclusive)) return { kind: 'not-deterministic' };

  const leader = leaderOf(ballots);
  const wantsAnother =
    (leader.sites === 1 && (results > 1 || (rules.spotCheck && rules.hasSiteLeft))) ||
    restsOnCaught(ballots, leader.digest);
  if (leader.confidence >= rules.confidence && !wantsAnother) return { kind: 'agreed', ...leader };
  return rules.hasSiteLeft ? { kind: 'again' } : { kind: 'unverified', ...leader };
}
