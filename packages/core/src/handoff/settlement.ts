import type { Outcome, SiteId } from '@intertie/protocol';
import type { AttemptTable, TrackedAttempt } from '../attempts/attempt-table.ts';
import type { AuditTrail } from '../audit/trail.ts';
import type { Context } from '../context/context.ts';
import { CAUSE_FACTS } from '../jobs/causes.ts';
import { isIncompatibility } from '../jobs/incompatibility.ts';
import type { JobTable } from '../jobs/job-table.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import {
  type ClosedTask,
  decidingAttempt,
  type FinalState,
  isActive,
  type OpenTask,
  type PastAttempt,
  votesOf,
} from '../jobs/task.ts';
import {
  bareOutcome,
  isFailedCopy,
  isSiteFailure,
  judge,
  sanitiseOutcome,
  type VerdictContext,
} from '../jobs/verdict.ts';
import type { Matchmaker } from '../matching/matchmaker.ts';
import type { Reputation } from '../reputation/reputation.ts';
import type { Favours } from './favours.ts';
import type { OutcomeRecorder } from './outcome-recorder.ts';
import { sitesThatRan, type Verified, type Verifier } from './verifier.ts';

/** Applies the end of an attempt to its task, wherever it ran: closes the task, or leaves it to be placed again. */
export class Settlement {
  constructor(
    private readonly context: Context,
    private readonly jobs: JobTable,
    private readonly attempts: AttemptTable,
    private readonly outcomes: OutcomeRecorder,
    private readonly reputation: Reputation,
    private readonly matchmaker: Matchmaker,
    private readonly verifier: Verifier,
    private readonly favours: Favours,
    private readonly trail: AuditTrail,
  ) {}

  /** The site no longer holds the attempt, and says that it never started. */
  dropped(entry: TrackedAttempt, wasPlaced = false): void {
    if (entry.attempt.phase === 'running') {
      this.ended(entry, bareOutcome('vanished'));
      return;
    }
    if (wasPlaced) this.trail.ownLeft(entry);
    this.attempts.remove(entry);
    this.wait(entry.job, entry.task);
  }

  /** Gives up an attempt that is no longer wanted, and ignores whatever it did. */
  discard(entry: TrackedAttempt): void {
    this.trail.ownLeft(entry);
    this.attempts.retire(entry);
    this.wait(entry.job, entry.task);
  }

  /** The attempt has ended, and its outcome and files have arrived. */
  ended(entry: TrackedAttempt, reported: Outcome): void {
    const outcome = sanitiseOutcome(reported, entry.job.progress.cancelled);
    const overtaken = entry.task.attempts.some((other) => other !== entry.attempt && isActive(other));
    if (outcome.cause !== 'completed' && overtaken && !isActive(entry.attempt)) {
      this.discard(entry);
      return;
    }
    this.attempts.retire(entry);
    this.#decide(entry, outcome);
  }

  /** The attempt's lease has expired. It is still tracked, since a late result can be accepted. */
  abandon(entry: TrackedAttempt): void {
    this.attempts.advance(entry, 'abandoned');
    this.#decide(entry, bareOutcome('host-silent'));
  }

  /** Saves a task that stays open. A cancelled job's task is closed instead once it has no active attempt. */
  wait(job: OpenJob, task: OpenTask): void {
    if (job.progress.cancelled && !task.attempts.some(isActive)) this.#close(job, task, 'cancelled');
    else this.jobs.save(job, task);
  }

  /** Under --verify: withdraws the task's success, and judges it again on the results that it has. */
  reopen(job: OpenJob, closed: ClosedTask): void {
    const accepted = decidingAttempt(closed);
    if (!accepted) return;
    const { index, history } = closed;
    const avoid = sitesThatRan(closed);
    const task = { job: closed.job, index, attempts: [], history, retriesUsed: 0, avoid, reopened: true };
    this.jobs.reopen(job, closed);
    this.#accept(job, task, accepted);
  }

  #decide(entry: TrackedAttempt, outcome: Outcome): void {
    const { job, task, attempt } = entry;
    const { id, site, decision, startedAt } = attempt;
    const past = { id, site, decision, startedAt, endedAt: this.context.now.wallMs, outcome };
    task.history = [...task.history.filter((earlier) => earlier.id.serial !== id.serial), past];
    const ranMs = this.#ranMs(past);
    this.trail.ownEnded(entry, outcome, ranMs);
    this.#learn(job, task, past, ranMs);
    this.context.notify({ kind: 'attempt-ended', attempt: id, site, cause: outcome.cause });

    const avoid = task.avoid.includes(site) ? task.avoid : [...task.avoid, site];
    const isIncompatible = isIncompatibility(outcome);
    const vote = job.record.verify === undefined || job.progress.cancelled ? undefined : votesOf(task).at(-1);
    if (vote && !isSiteFailure(outcome)) {
      // Under --verify the task has already succeeded somewhere, so this failure is not the user's.
      if (CAUSE_FACTS[outcome.cause].blame === 'task-or-site' && !isIncompatible)
        this.outcomes.blame(site, task.job);
      task.avoid = avoid;
      this.#accept(job, task, vote);
      return;
    }
    const host = outcome.cause === 'completed' ? undefined : this.#hostFacts(job, site, avoid);
    const hasCompatibleSite = isIncompatible && this.matchmaker.hasCompatibleSiteFor(job, task);
    const { cancelled } = job.progress;
    const verdict = judge(job.record, task, outcome, { cancelled, host, hasCompatibleSite });
    if (verdict.kind === 'close') {
      // Under --at-most-once a task that fails at a partner has had no chance to show that it is at fault.
      if (isIncompatible && (!job.record.atMostOnce || site === this.context.settings.self))
        this.matchmaker.compatibility.onFailedEverywhere(job, task);
      if (verdict.state === 'succeeded') this.#accept(job, task, past);
      else this.#close(job, task, verdict.state, past);
      return;
    }
    if (verdict.reason === 'retry') task.retriesUsed++;
    else if (verdict.reason !== 'eviction' && verdict.reason !== 'other-node') task.avoid = avoid;
    if (verdict.reason === 'second-opinion') this.outcomes.suspect(task, site, outcome);
    this.jobs.save(job, task);
  }

  /** What `judge` needs to decide whether the site may be to blame. Undefined if the site is not suspected. */
  #hostFacts(job: OpenJob, site: SiteId, avoid: readonly SiteId[]): VerdictContext['host'] {
    const isHome = site === this.context.settings.self;
    if (isHome && !job.doubtsHome) return undefined;
    return {
      proven: isHome || this.reputation.standing(site).proven,
      hasAlternative: this.matchmaker.hasSiteFor(job, avoid),
      hasNewerAlternative: this.matchmaker.hasNewerSiteFor(job, site, avoid),
    };
  }

  /** A host's reported runtime is capped at the time that has passed by our own clock. */
  #ranMs({ site, decision, startedAt, endedAt, outcome }: PastAttempt): number {
    const isHome = site === this.context.settings.self;
    const maxMs = isHome ? Infinity : Math.max(0, endedAt - decision.at);
    return Math.min(outcome.runtimeMs || Math.max(0, endedAt - (startedAt ?? endedAt)), maxMs);
  }

  #learn(job: OpenJob, task: OpenTask, { site, outcome }: PastAttempt, ranMs: number): void {
    const isHome = site === this.context.settings.self;
    const isEvidence = !isFailedCopy(job.record.work, outcome);
    if (isEvidence) this.outcomes.observe(job.features, site, outcome, ranMs);
    if (isHome && outcome.cause === 'completed') job.hasSucceededAtHome = true;
    if (outcome.cause === 'completed') this.matchmaker.compatibility.onSuccess(job, site);
    if (isEvidence && isIncompatibility(outcome))
      this.matchmaker.compatibility.onIncompatible(job, site, outcome);
    if (isSiteFailure(outcome)) return;
    this.outcomes.settleSuspicion(task);
    if (!isHome) this.favours.add(site, 'receivedCpuMs', job.features.cpus * ranMs);
  }

  #accept(job: OpenJob, task: OpenTask, latest: PastAttempt): void {
    const { verify } = job.record;
    const verified: Verified =
      verify === undefined ? { kind: 'accepted', attempt: latest } : this.verifier.review(job, task, verify);
    if (verified.kind === 'accepted') this.#close(job, task, 'succeeded', verified.attempt);
    else if (verified.kind === 'failed') {
      latest.outcome = {
        ...latest.outcome,
        ...bareOutcome(verified.cause, verified.detail),
        runtimeMs: latest.outcome.runtimeMs,
      };
      this.#close(job, task, 'failed', latest);
    } else this.wait(job, task);
  }

  #close(job: OpenJob, task: OpenTask, state: FinalState, decidedBy?: PastAttempt): void {
    if (state !== 'succeeded') this.outcomes.dropSuspicion(task);
    for (const entry of this.attempts.of(task)) {
      const { phase, ...attempt } = entry.attempt;
      if (phase === 'running') {
        const outcome = bareOutcome('cancelled', 'another attempt finished first');
        const past = { ...attempt, endedAt: this.context.now.wallMs, outcome };
        task.history.push(past);
        this.trail.ownEnded(entry, outcome, this.#ranMs(past));
      } else this.trail.ownLeft(entry);
      this.attempts.retire(entry);
    }
    this.jobs.close(job, task, state, decidedBy);
  }
}
