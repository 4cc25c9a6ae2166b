import type { AttemptId, Heard, SiteId } from '@intertie/protocol';
import type { AttemptTable } from '../attempts/attempt-table.ts';
import type { Context } from '../context/context.ts';
import { epochAt } from '../context/numbering.ts';
import type { StoredMap } from '../context/stored-map.ts';
import type { TermsPublisher } from '../handoff/terms-publisher.ts';
import type { JobTable } from '../jobs/job-table.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import { mayHaveStarted } from '../jobs/task.ts';
import type { Suspensions } from '../joining/suspensions.ts';
import type { Members } from '../membership/members.ts';
import type { Advertiser } from '../sites/advertiser.ts';
import { DAY_MS } from '../util/time.ts';

const KEY = 'latest';
/** How long a roll-back is reported for, in uptime. */
const REPORTED_FOR_MS = 7 * DAY_MS;
/** An unproven claim moves the epoch at most this far beyond the date, or a liar could use up all epochs. */
const MAX_UNPROVEN_LEAD_MS = 365 * DAY_MS;

export interface Rollback {
  /** The partner that knew of something that the store lacks. */
  witness: SiteId;
  /** True if the partner showed a version that only this site's key can have issued. */
  proven: boolean;
  /** This site's epoch after it had handled the roll-back. */
  epoch: number;
  noticedAt: number;
  noticedAtUptimeMs: number;
}

/**
 * Detects that the site's directory was rolled back to a snapshot, when a partner knows of a version or an attempt that
 * the store does not. A partner may lie, so only a proof has effects that users would notice.
 */
export class RollbackDetector {
  #hasSkippedJobIds = false;

  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly jobs: JobTable,
    private readonly attempts: AttemptTable,
    private readonly advertiser: Advertiser,
    private readonly terms: TermsPublisher,
    private readonly suspensions: Suspensions,
    private readonly table: StoredMap<Rollback>,
  ) {}

  /** The latest roll-back, if it was noticed within the last week of uptime. */
  get recent(): Rollback | undefined {
    const latest = this.table.get(KEY);
    const isRecent = latest && this.context.uptimeMs - latest.noticedAtUptimeMs < REPORTED_FOR_MS;
    return isRecent ? latest : undefined;
  }

  /** Advertises after users or workers change. Partners can prove such a change lost only if they hold a later version. */
  review(): void {
    if (this.context.hasWrites(['user', 'worker'])) this.advertiser.changed('advert');
  }

  onHeard(from: SiteId, { latest, markEpoch, markSerial }: Heard): void {
    if (latest && this.context.epochs.lacksVersion(latest)) this.#onProof(from, latest.epoch);
    this.onAttempt(from, { epoch: markEpoch, serial: markSerial });
  }

  /** Checks an attempt that a host says we made. A host of the first release gives no other sign of a roll-back. */
  onAttempt(host: SiteId, attempt: Pick<AttemptId, 'epoch' | 'serial'>): void {
    const { context } = this;
    const timer = `rollback/${host}`;
    const isHandled = attempt.epoch < (this.table.get(KEY)?.epoch ?? 0);
    if (isHandled || !context.epochs.lacksAttempt(attempt) || context.timers.has(timer)) return;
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
    // The partner that gave the proof is not suspended, since our new jobs may be waiting for it.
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
    // Partners may have ignored all our messages from the earlier epoch, so send them again.
    advertiser.changed('advert');
    if (!members.isSuspended(witness)) {
      terms.greet(witness);
      advertiser.greet(witness);
    }
    const noticed = { witness, proven, noticedAt: context.now.wallMs, noticedAtUptimeMs: context.uptimeMs };
    // An unproven claim does not replace a recent proof.
    const shown = !proven && this.recent?.proven ? this.recent : noticed;
    this.table.set(KEY, { ...shown, epoch: context.epochs.current });
  }
}
