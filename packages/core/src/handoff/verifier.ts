import type { Context } from '../driver/context.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import { type OpenTask, type PastAttempt, votesOf } from '../jobs/task.ts';
import { count, digestOf } from '../jobs/vote.ts';
import type { Members } from '../membership/members.ts';
import type { Matchmaker } from '../placement/matchmaker.ts';
import type { Reputation } from '../reputation/reputation.ts';
import type { Learner } from './learner.ts';

const SPOT_CHECK_ONE_IN = 20;
/** A job is taken to be deterministic once this many of its tasks have agreed, for each that has not and one more. */
const AGREEMENTS_PER_DOUBT = 20;

export type Verified =
  | { kind: 'accepted'; attempt: PastAttempt }
  | { kind: 'again' }
  | { kind: 'failed'; cause: 'not-deterministic' | 'unverified'; detail: string };

/** Under --verify: decides whether a task that has just succeeded must run at another site, and rates those that ran it. */
export class Verifier {
  constructor(
    private readonly context: Context,
    private readonly reputation: Reputation,
    private readonly matchmaker: Matchmaker,
    private readonly learner: Learner,
    private readonly members: Members,
  ) {}

  review(job: OpenJob, task: OpenTask, confidence: number): Verified {
    const ballots = votesOf(task).map((attempt) => ({
      attempt,
      site: attempt.site,
      digest: digestOf(job.record.work, attempt.outcome),
      errorChance: 1 - this.reputation.standing(attempt.site).right.chance,
    }));
    const voters = ballots.map(({ site }) => site);
    const doubts = job.progress.causes['not-deterministic'] ?? 0;
    const result = count(ballots, {
      confidence,
      hasSiteLeft: this.matchmaker.couldRunBeyond(job, voters),
      spotCheck: this.context.random.below(SPOT_CHECK_ONE_IN) === 0,
      knownDeterministic: job.agreements >= AGREEMENTS_PER_DOUBT * (1 + doubts),
    });
    const names = (): string => voters.map((site) => this.members.nameOf(site)).join(', ');
    if (result.kind === 'again') return result;
    if (result.kind === 'not-deterministic')
      return { kind: 'failed', cause: result.kind, detail: `the results of ${names()} differ` };
    if (result.kind === 'unverified') {
      const detail = `after ${names()}, the result is right with a chance of ${result.confidence.toFixed(4)}`;
      return { kind: 'failed', cause: result.kind, detail };
    }

    if (ballots.length > 1) {
      job.agreements++;
      for (const { site, digest } of ballots) this.learner.rate(site, 'right', digest === result.digest);
    }
    const winner = ballots.findLast(({ digest }) => digest === result.digest);
    if (!winner) throw new Error('the agreed result is that of no attempt');
    return { kind: 'accepted', attempt: winner.attempt };
  }
}
