import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { JobTable } from '../jobs/job-table.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import { type ClosedTask, decidingAttempt, type OpenTask, type PastAttempt, votesOf } from '../jobs/task.ts';
import { isSiteFailure } from '../jobs/verdict.ts';
import { type Ballot, countVotes, digestOf, isWellRated, restsOnCaught } from '../jobs/vote.ts';
import type { Matchmaker } from '../matching/matchmaker.ts';
import type { Members } from '../membership/members.ts';
import type { Reputation } from '../reputation/reputation.ts';
import type { OutcomeRecorder } from './outcome-recorder.ts';

export const SPOT_CHECK_ONE_IN = 20;
/** A site that is outvoted, or differs from another well-rated site, has this many results in a row checked. */
const CHECKS_UNDER_WATCH = 20;

export type Verified =
  | { kind: 'accepted'; attempt: PastAttempt }
  | { kind: 'again' }
  | { kind: 'failed'; cause: 'not-deterministic' | 'unverified'; detail: string };

/** Under --verify: decides whether a task that has succeeded must run at another site, and rates those that ran it. */
export class Verifier {
  /** The sites whose every result is checked, with the number of checks that each has left. */
  readonly #checksLeft = new Map<SiteId, number>();
  /** These well-rated sites gave one wrong result while being checked, which did not lower their rating. */
  readonly #forgiven = new Set<SiteId>();

  constructor(
    private readonly context: Context,
    private readonly reputation: Reputation,
    private readonly matchmaker: Matchmaker,
    private readonly outcomes: OutcomeRecorder,
    private readonly members: Members,
    private readonly jobs: JobTable,
  ) {}

  review(job: OpenJob, task: OpenTask, confidence: number): Verified {
    const ballots = this.#ballotsOf(job, task);
    const hasSiteLeft = this.matchmaker.couldRunBeyond(job, sitesThatRan(task));
    const result = countVotes(ballots, {
      confidence,
      hasSiteLeft,
      spotCheck: ballots.some(({ site }) => this.#isDueCheck(job, site)),
    });
    // A poorly rated site is checked anyway, and its disagreement is no reason to doubt the others.
    const wellRated = ballots.filter(isWellRated);
    if (wellRated.some(({ digest }) => digest !== wellRated[0]?.digest))
      for (const { site } of wellRated) this.#checksLeft.set(site, CHECKS_UNDER_WATCH);
    if (result.kind === 'again') return result;
    if (result.kind === 'not-deterministic' || this.#variesEverywhere(job, ballots, result.digest)) {
      // No site is left to show which of them is wrong, so the job trusts neither on its own.
      if (!hasSiteLeft) for (const { site } of wellRated) this.jobs.markCaught(job, site);
      return {
        kind: 'failed',
        cause: 'not-deterministic',
        detail: `the results of ${this.#names(ballots)} differ`,
      };
    }

    // A majority that is too weak to settle this task still improves the ratings that the next one is judged by.
    if (result.sites > 1 && (result.kind === 'agreed' || 2 * result.sites > ballots.length))
      this.#rate(task, ballots, result.digest);
    const winners = ballots.filter(({ digest }) => digest === result.digest);
    const winner = winners.at(-1);
    if (result.kind === 'agreed' && winner) return { kind: 'accepted', attempt: winner.attempt };
    const losers = ballots.filter(({ digest }) => digest !== result.digest);
    const against = losers.length > 0 ? `, against that of ${this.#names(losers)},` : '';
    const doubt = restsOnCaught(ballots, result.digest)
      ? 'is from a site whose other results were disputed'
      : `is right with a chance of ${result.confidence.toFixed(4)}`;
    const detail = `the result of ${this.#names(winners)}${against} ${doubt}`;
    return { kind: 'failed', cause: 'unverified', detail };
  }

  /** Whether the task's success rests only on a site that has since been outvoted. */
  doubts(job: OpenJob, task: ClosedTask): boolean {
    const accepted = task.state === 'succeeded' ? decidingAttempt(task) : undefined;
    if (!accepted || !job.progress.caught?.includes(accepted.site)) return false;
    const winning = digestOf(job.record.work, accepted.outcome);
    return restsOnCaught(this.#ballotsOf(job, task), winning);
  }

  #ballotsOf(job: OpenJob, task: OpenTask | ClosedTask): (Ballot & { attempt: PastAttempt })[] {
    const isReopened = 'reopened' in task && task.reopened;
    return votesOf(task).map((attempt, at) => ({
      attempt,
      site: attempt.site,
      digest: digestOf(job.record.work, attempt.outcome),
      errorChance: 1 - this.reputation.standing(attempt.site).right.chance,
      // The result for which a task was reopened stays in doubt, even once its site is trusted again.
      isCaught: (isReopened && at === 0) || job.progress.caught?.includes(attempt.site),
    }));
  }

  /** A good rating does not show that a site has the software for a new sweep, so its first results are checked too. */
  #isDueCheck({ progress, comparisons }: OpenJob, site: SiteId): boolean {
    const isNewToSweep = progress.total >= SPOT_CHECK_ONE_IN && !comparisons?.voters.has(site);
    return isNewToSweep || this.#checksLeft.has(site) || this.context.random.below(SPOT_CHECK_ONE_IN) === 0;
  }

  /** Detects a non-deterministic job with few possible results. It has majorities, but most sites get outvoted in turn. */
  #variesEverywhere(job: OpenJob, ballots: readonly Ballot[], winning: string): boolean {
    if (ballots.length === 1) return false;
    job.comparisons ??= { voters: new Set(), dissenters: new Set() };
    const { voters, dissenters } = job.comparisons;
    const outvoted = ballots.filter((ballot) => ballot.digest !== winning && isWellRated(ballot));
    for (const { site } of ballots) voters.add(site);
    for (const { site } of outvoted) dissenters.add(site);
    return outvoted.length > 0 && 2 * dissenters.size >= voters.size;
  }

  /** A well-rated site's first wrong result in a run of checks is not rated, since the task may be at fault. */
  #rate(task: OpenTask, ballots: readonly Ballot[], winning: string): void {
    for (const ballot of ballots) {
      const { site, digest } = ballot;
      // A right result from before the site was outvoted does not show that the site has been repaired.
      if (task.reopened && ballot === ballots[0] && digest === winning) continue;
      if (digest === winning) this.#countPassedCheck(site);
      else this.#markOutvoted(site);
      if (digest !== winning && isWellRated(ballot) && !this.#forgiven.has(site)) this.#forgiven.add(site);
      else this.outcomes.rate(site, 'right', digest === winning);
    }
  }

  #markOutvoted(site: SiteId): void {
    this.#checksLeft.set(site, CHECKS_UNDER_WATCH);
    for (const job of this.jobs.all()) if (job.record.verify !== undefined) this.jobs.markCaught(job, site);
  }

  #countPassedCheck(site: SiteId): void {
    const checksLeft = (this.#checksLeft.get(site) ?? 1) - 1;
    if (checksLeft > 0) this.#checksLeft.set(site, checksLeft);
    else {
      this.#forgiven.delete(site);
      if (this.#checksLeft.delete(site)) for (const job of this.jobs.all()) this.jobs.clearCaught(job, site);
    }
  }

  #names(ballots: readonly Ballot[]): string {
    return ballots.map(({ site }) => this.members.nameOf(site)).join(', ');
  }
}

/** A site that only lost an attempt, or had it stopped, is left out, since it can still give a result. */
export function sitesThatRan({ history }: OpenTask | ClosedTask): SiteId[] {
  const finished = history.filter(({ outcome }) => !isSiteFailure(outcome) && outcome.cause !== 'cancelled');
  return [...new Set(finished.map(({ site }) => site))];
}
