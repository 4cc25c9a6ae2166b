import type { AttemptId, Heard, SiteId } from '@intertie/protocol';
import type { AttemptTable } from '../attempts/attempt-table.ts';
import type { Context } from '../context/context.ts';
import { epochAt } from '../context/numbering.ts';
import type { Stored } from '../context/records.ts';
import type { TermsPublisher } from '../handoff/terms-publisher.ts';
import type { JobTable } from '../jobs/job-table.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import { mayHaveStarted } from '../jobs/task.ts';
import type { Suspensions } from '../joining/suspensions.ts';
import type { Members } from '../membership/members.ts';
import type { Advertiser } from '../sites/advertiser.ts';
import { DAY_MS } from '../util/time.ts';

const KEY = 'latest';
/** Of the gateway's uptime. */
const REPORTED_FOR_MS = 7 * DAY_MS;
/** A partner's bare word moves the epoch no further beyond the date, or a liar could use all epochs up. */
const MAX_UNPROVEN_LEAD_MS = 365 * DAY_MS;

export interface Rollback {
  /** The partner that knew of what the store lacks. */
  witness: SiteId;
  /** It showed a version that only this site's key can have issued. Otherwise we have only its word. */
  proven: boolean;
  /** The site's own, once it had noticed. */
  epoch: number;
  noticedAt: number;
  noticedAtUptimeMs: number;
}

export type RollbackTables = { rollback: Rollback };

/**
 * Notices that the site's directory has been rolled back to a snapshot: a partner knows of a version or an attempt
 * that the store does not. A partner may lie, so only a proof has effects that a user would feel.
 */
export class RollbackDetector {
  #latest: Rollback | undefined;
  #hasSkippedJobIds = false;

  constructor(
    private readonly context: Context<RollbackTables>,
    private readonly members: Members,
    private readonly jobs: JobTable,
    private readonly attempts: AttemptTable,
    private readonly advertiser: Advertiser,
    private readonly terms: TermsPublisher,
    private readonly suspensions: Suspensions,
    stored: Stored<RollbackTables>,
  ) {
    this.#latest = stored.rollback.get(KEY);
  }

  /** The latest that was noticed, while it is news. */
  get recent(): Rollback | undefined {
    const latest = this.#latest;
    const isRecent = latest && this.context.uptimeMs - latest.noticedAtUptimeMs < REPORTED_FOR_MS;
    return isRecent ? latest : undefined;
  }

  /** Call at the end of a batch. Partners can prove that a revocation was lost only if they have heard from us since. */
  review(): void {
    const { context, advertiser } = this;
    if (context.hasWrites(['user', 'worker'])) advertiser.changed('advert');
  }

  onHeard(from: SiteId, { latest, markEpoch, markSerial }: Heard): void {
    if (latest && this.context.epochs.lacksVersion(latest)) this.#onProof(from, latest.epoch);
    this.onAttempt(from, { epoch: markEpoch, serial: markSerial });
  }

  /** A host says that we have named this attempt. A host of the first release gives no other sign. */
  onAttempt(host: SiteId, attempt: Pick<AttemptId, 'epoch' | 'serial'>): void {
    const { context } = this;
    const timer = `rollback/${host}`;
    const isOldNews = attempt.epoch < (this.#latest?.epoch ?? 0);
    if (isOldNews || !context.epochs.lacksAttempt(attempt) || context.timers.has(timer)) return;
    const isAhead =
      attempt.epoch >= context.epochs.current &&
      attempt.epoch < epochAt(context.now.wallMs + MAX_UNPROVEN_LEAD_MS);
    if (!isAhead && this.#hasSkippedJobIds) return;
    context.after(timer, context.settings.leaseMs, () => undefined);
    if (isAhead) context.epochs.advance(attempt.epoch + 1);
    if (!this.#hasSkippedJobIds) context.skipJobIds();
    this.#hasSkippedJobIds = true;
    this.#announce(host, false);
  }

  #onProof(witness: SiteId, lostEpoch: number): void {
    const { context, jobs } = this;
    const lastJob = context.epochs.lastJobBefore(lostEpoch);
    context.epochs.advance(lostEpoch + 1);
    context.skipJobIds();
    context.epochs.forgetPast();
    for (const job of jobs.all())
      if (job.record.atMostOnce && job.record.id <= lastJob && !job.progress.cancelled)
        this.#preventSecondRun(job);
    // Our new jobs may be waiting for the witness.
    this.suspensions.suspendAll({ except: witness });
    this.#announce(witness, true);
  }

  /** As after a restore: any task may have run since, so only an attempt that has begun can give a result. */
  #preventSecondRun(job: OpenJob): void {
    const { jobs, attempts } = this;
    for (const task of [...job.tasks.values()]) {
      const started = task.attempts.find(mayHaveStarted);
      if (started) {
        task.restored = true;
        jobs.save(job, task);
        continue;
      }
      for (const entry of attempts.of(task)) attempts.retire(entry);
      jobs.close(job, task, 'lost');
    }
    jobs.markUntouchedLost(job);
  }

  #announce(witness: SiteId, proven: boolean): void {
    const { context, members, advertiser, terms } = this;
    context.notify({ kind: 'rolled-back', witness, proven });
    // Partners may have ignored all that we said under the earlier epoch.
    advertiser.changed('advert');
    if (!members.isSuspended(witness)) {
      terms.greet(witness);
      advertiser.greet(witness);
    }
    const news = { witness, proven, noticedAt: context.now.wallMs, noticedAtUptimeMs: context.uptimeMs };
    // A bare word does not hide a proof.
    const shown = !proven && this.recent?.proven ? this.recent : news;
    this.#latest = { ...shown, epoch: context.epochs.current };
    context.put('rollback', KEY, this.#latest);
  }
}
