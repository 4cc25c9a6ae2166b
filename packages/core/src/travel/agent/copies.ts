// Takes each copy through its steps, from its snapshot to the delivery of its result.

import { DAY_MS, HOUR_MS } from '../../util/time.ts';
import type { DeliveryStatus } from '../delivery/claim.ts';
import type { HomeReason } from '../reasons/home-reason.ts';
import type { CopyReport } from '../reports/report.ts';
import type { AgentContext } from './context.ts';
import type { StepResult } from './messages.ts';
import { shouldBePutOff } from './put-off.ts';
import type { QueueEntry } from './queue-entry.ts';
import {
  type Copy,
  type CopyRef,
  type CopyStep,
  isBeingDelivered,
  isBeingPrepared,
  isUnstarted,
  type PreparedCopy,
  refOf,
  type TaskRecord,
} from './task-record.ts';
import { DROPS_TO_GIVE_UP } from './track-records.ts';
import type { WatchedJob } from './watched-job.ts';
import { prospectOf, whyNotWorthwhile } from './worth.ts';

/** Each copy that is stopped at a miss teaches of one more file, so a script may need several. */
const MAX_FAILURES = 6;
/** This bounds the copies of a task whose plan or request keeps changing. */
const MAX_BEGUN = 30;
const MAX_INTERRUPTIONS = 10;
/** Slurm's plans come and go, so a copy is withdrawn only when home is ahead by this factor. */
const WITHDRAWAL_SLACK = 1.25;
const SHARED_SNAPSHOT_LIFETIME_MS = 60_000;
const RETRY_PAUSE_MS = 5_000;
/**
 * How long a refusal that may pass, or an estimate of a transfer, is relied on. Only a new snapshot can tell whether
 * it still holds, and that walks the user's files, so the time doubles with each attempt that comes to nothing.
 */
const PAUSE_MS = { refusal: 2_000, estimate: 120_000, longest: HOUR_MS };
/** Slurm takes a job with no time limit to run for a year. */
const MAX_PLAN_MS = 300 * DAY_MS;

export class Copies {
  /** The copies whose step is under way, by key. */
  readonly #busy = new Set<string>();
  /** The copies whose step has to be done again, and from when. */
  readonly #retryAtMs = new Map<string, number>();

  constructor(private readonly context: AgentContext) {}

  begin(job: WatchedJob, record: TaskRecord, { request, restartCount }: QueueEntry): void {
    const { gateway, now } = this.context;
    if (!gateway) return;
    const isRecent =
      now.monotonicMs - (job.snapshotAtMs ?? Number.NEGATIVE_INFINITY) < SHARED_SNAPSHOT_LIFETIME_MS;
    // Under %N a task must see its predecessors' results.
    const sharesSnapshot =
      isRecent && !job.needsOwnSnapshots && job.throttle === undefined && record.begun === 0;
    if (!sharesSnapshot) job.snapshotAtMs = now.monotonicMs;
    if (record.givenUpUnder !== undefined) record.failures = 0;
    [record.travelled, record.givenUpUnder] = [undefined, undefined];
    record.copy = {
      key: `${record.submissionId}.${record.taskId}.${++record.begun}`,
      step: 'preparing',
      gateway: gateway.id,
      rulesVersion: gateway.rulesVersion,
      request,
      restartCount,
      sharesSnapshot,
      interruptions: 0,
      isFromEnd: job.isInProgressAtHome,
      plannedAt: this.#planIn(job.entries[record.index]),
    };
    job.copied.add(record);
    job.hasChanged = true;
    this.#doStep(record, record.copy);
  }

  /** Does each step that is not under way, as after an interruption or under another agent. */
  resume(job: WatchedJob): void {
    const { gateway, now } = this.context;
    if (!gateway || job.isUnlisted) return;
    for (const record of job.copied) {
      const { copy } = record;
      if (copy && now.monotonicMs >= (this.#retryAtMs.get(copy.key) ?? 0)) this.#doStep(record, copy);
    }
  }

  onStep({ submissionId, taskId, key }: CopyRef, result: StepResult): void {
    this.#busy.delete(key);
    const job = this.context.jobs.get(submissionId);
    const record = job?.recordOf(taskId);
    const copy = record?.copy;
    if (!job || !record || copy?.key !== key) {
      this.context.act({ kind: 'discard', copy: { submissionId, taskId, key } });
      return;
    }
    switch (result.kind) {
      case 'prepared':
        this.#onPrepared(job, record, copy, result.prepared);
        break;
      case 'uploaded':
        job.futileAttempts = 0;
        this.#advance(job, record, copy, 'submitting');
        break;
      case 'submitted':
        copy.job = result.job;
        this.#advance(job, record, copy, 'queued');
        // Its first events may have come before its id was known.
        this.context.act({ kind: 'look-up', job: result.job });
        this.review(job);
        break;
      case 'accepted':
        copy.ranMs = result.ranMs;
        job.dropsInARow = 0;
        this.context.trackRecords.noteAccepted(job.script);
        this.context.trackRecords.noteRun(job.script, result.ranMs, job.entries[record.index]?.timeLimitMs);
        this.#advance(job, record, copy, 'offering');
        break;
      case 'offered':
        this.context.polls.expectChange();
        this.#advance(job, record, copy, 'delivering');
        break;
      case 'refused':
        this.#onRefused(job, record, copy, result);
        break;
      case 'dropped':
        this.#fail(job, record, result.reason, result.mayRetry);
        break;
      case 'interrupted':
        this.#onInterrupted(job, record, copy, result.reason);
        break;
    }
  }

  onGatewayJob(job: WatchedJob, record: TaskRecord, state: 'waiting' | 'running' | 'ended'): void {
    const { copy } = record;
    if (copy?.step !== 'queued' && copy?.step !== 'running') return;
    const step = ({ waiting: 'queued', running: 'running', ended: 'checking' } as const)[state];
    if (step === 'running') record.firstRanAt ??= this.context.now.wallMs;
    if (step !== copy.step) this.#advance(job, record, copy, step);
  }

  onSettled(job: WatchedJob, record: TaskRecord, outcome: DeliveryStatus): void {
    const { copy } = record;
    if (copy?.step !== 'delivering') return;
    if (outcome.kind === 'none') this.#checkAgain(job, record, copy);
    else {
      record.claimed = copy.restartCount;
      // A job that keeps its restart count has no claim left to take.
      if (outcome.kind === 'withdrawn' && job.entries[record.index]?.restartCount === copy.restartCount)
        record.givenUpUnder = copy.rulesVersion;
      // Tasks that waited for this one may now start.
      this.context.polls.expectChange();
      if (outcome.kind === 'withdrawn') this.#fail(job, record, outcome.reason, true);
      else this.#onDelivered(job, record, copy);
    }
  }

  /** Drops the copies that are no longer wanted. */
  review(job: WatchedJob): void {
    if (job.isUnlisted || job.copied.size === 0) return;
    const allowed = job.withinThrottle();
    for (const record of [...job.copied]) {
      const { copy, index } = record;
      if (!copy || isBeingDelivered(copy)) continue;
      // Slurm may make its first plan only after the copy was begun.
      copy.plannedAt ??= this.#planIn(job.entries[index]);
      if (job.entries[index]?.phase === 'waiting') copy.waitedUntil = this.context.now.wallMs;
      const isForeign = copy.gateway !== (this.context.gateway?.id ?? copy.gateway);
      // Until the gateway has answered, there is no id by which to cancel its job.
      if (copy.step === 'submitting' && !isForeign) continue;
      const isThrottled = allowed !== undefined && !allowed.includes(index);
      const reason: HomeReason | undefined = isForeign
        ? { kind: 'no-gateway' }
        : (this.#whyUnwanted(job, record, copy) ??
          (isThrottled ? { kind: 'throttled', subject: String(job.throttle) } : undefined));
      if (reason) this.#drop(job, record, reason);
    }
  }

  /** The start time of a job that is put off is the agent's own, and no plan. */
  #planIn(entry: QueueEntry | undefined): number | undefined {
    const startsAt = entry?.phase === 'waiting' ? entry.startsAt : undefined;
    return startsAt !== undefined && startsAt < this.context.now.wallMs + MAX_PLAN_MS ? startsAt : undefined;
  }

  #whyUnwanted(job: WatchedJob, { index, claimed = -1 }: TaskRecord, copy: Copy): HomeReason | undefined {
    const entry = job.entries[index];
    if (!entry || (entry.phase === 'ended' && entry.state === 'CANCELLED')) return { kind: 'cancelled' };
    const hasStarted = entry.phase === 'running' || entry.phase === 'ended' || claimed >= copy.restartCount;
    if (hasStarted || entry.restartCount !== copy.restartCount)
      return { kind: copy.step === 'queued' ? 'partners-busy' : 'started-first' };
    if (!job.isEligible(index)) return { kind: 'not-eligible', subject: entry.reason };
    if (entry.request !== copy.request) return { kind: 'request-changed' };
    if (!isUnstarted(copy)) return undefined;
    if (copy.rulesVersion !== (this.context.gateway?.rulesVersion ?? copy.rulesVersion))
      return { kind: 'rules-changed' };
    const prospect = prospectOf(this.context, job, entry, copy.isFromEnd);
    const isOvertaken = entry.phase === 'waiting' && entry.startsAt !== undefined && !prospect.isProven;
    return isOvertaken
      ? whyNotWorthwhile({ ...prospect, homeWaitMs: WITHDRAWAL_SLACK * prospect.homeWaitMs })
      : undefined;
  }

  #onPrepared(job: WatchedJob, record: TaskRecord, copy: Copy, prepared: PreparedCopy): void {
    const { transferMs, partnerWaitMs } = prepared;
    copy.prepared = prepared;
    job.throttle = prepared.throttle;
    job.lastCost = { transferMs, partnerWaitMs, untilMs: this.#endOfPause(job, PAUSE_MS.estimate) };
    this.review(job);
    const entry = job.entries[record.index];
    if (!record.copy || !entry) return;
    const reason = whyNotWorthwhile(prospectOf(this.context, job, entry, copy.isFromEnd), prepared);
    // Only the cost is news here. The rest was weighed when the copy was begun, and again by the review.
    if (reason && reason.kind !== 'home-sooner') this.#drop(job, record, reason);
    else this.#advance(job, record, copy, 'uploading');
  }

  #onRefused(
    job: WatchedJob,
    record: TaskRecord,
    copy: Copy,
    { reason, mayPass }: StepResult & { kind: 'refused' },
  ): void {
    const untilMs = mayPass ? this.#endOfPause(job, PAUSE_MS.refusal) : Number.POSITIVE_INFINITY;
    job.refusal = { reason, untilMs, request: copy.request };
    job.delay = reason;
    this.#drop(job, record, reason);
  }

  #endOfPause(job: WatchedJob, firstMs: number): number {
    return this.context.now.monotonicMs + Math.min(PAUSE_MS.longest, firstMs * 2 ** job.futileAttempts++);
  }

  #onInterrupted(job: WatchedJob, record: TaskRecord, copy: Copy, reason: HomeReason): void {
    copy.interruptions++;
    if (isBeingPrepared(copy)) this.#onRefused(job, record, copy, { kind: 'refused', reason, mayPass: true });
    // The claim may have been taken, and only the delivery knows.
    else if (copy.step === 'offering') this.#advance(job, record, copy, 'delivering');
    else if (copy.interruptions > MAX_INTERRUPTIONS) this.#fail(job, record, reason, true);
    else this.#retryAtMs.set(copy.key, this.context.now.monotonicMs + RETRY_PAUSE_MS);
  }

  /** The offer was cut short before it took the claim. */
  #checkAgain(job: WatchedJob, record: TaskRecord, copy: Copy): void {
    copy.step = 'checking';
    if (copy.interruptions > MAX_INTERRUPTIONS) this.#fail(job, record, { kind: 'copy-lost' }, true);
    this.review(job);
    if (record.copy) this.#advance(job, record, copy, 'checking');
  }

  #onDelivered(job: WatchedJob, record: TaskRecord, { plannedAt, waitedUntil = 0, ranMs = 0 }: Copy): void {
    const savedMs = (plannedAt ?? waitedUntil) + ranMs - this.context.now.wallMs;
    if (plannedAt !== undefined) record.travelled = { savedMs: Math.max(0, savedMs) };
    else record.travelled = savedMs > 0 ? { savedMs, isLowerBound: true } : {};
    record.reason = undefined;
    this.#close(job, record, { kind: 'delivered' });
  }

  #advance(job: WatchedJob, record: TaskRecord, copy: Copy, step: CopyStep): void {
    const wasPutOff = copy.step !== 'preparing' && shouldBePutOff(this.context, job, record);
    copy.step = step;
    job.hasChanged = true;
    if (shouldBePutOff(this.context, job, record) !== wasPutOff) this.context.polls.hurry();
    if (step !== 'uploading') this.context.act({ kind: 'save-task', record });
    this.#doStep(record, copy);
  }

  #doStep(record: TaskRecord, copy: Copy): void {
    const { step, key, job = '', request, sharesSnapshot } = copy;
    if (this.#busy.has(key) || step === 'queued' || step === 'running' || step === 'delivering') return;
    this.#busy.add(key);
    this.#retryAtMs.delete(key);
    const ref = refOf(record, copy);
    if (step === 'preparing')
      this.context.act({ kind: 'prepare', copy: ref, request, mayShareSnapshot: sharesSnapshot });
    else if (step === 'uploading') this.context.act({ kind: 'upload', copy: ref });
    else if (step === 'submitting') this.context.act({ kind: 'submit', copy: ref });
    else this.context.act({ kind: step === 'checking' ? 'check' : 'offer', copy: ref, job });
  }

  #fail(job: WatchedJob, record: TaskRecord, reason: HomeReason, mayRetry: boolean): void {
    const { rulesVersion = '', request = '', sharesSnapshot = false } = record.copy ?? {};
    job.needsOwnSnapshots ||= sharesSnapshot && mayRetry;
    job.snapshotAtMs = undefined;
    // Losing the race for the claim says nothing about the script, and nor does the user's own cancel.
    if (reason.kind === 'started-first') record.claimed = record.copy?.restartCount;
    else if (reason.kind === 'cancelled') record.givenUpUnder = rulesVersion;
    else if (!mayRetry || ++record.failures >= MAX_FAILURES) {
      record.givenUpUnder = rulesVersion;
      this.context.trackRecords.noteDroppedForGood(job.script, reason, rulesVersion, this.context.now);
      if (++job.dropsInARow >= DROPS_TO_GIVE_UP)
        job.refusal = { reason, untilMs: Number.POSITIVE_INFINITY, request };
    }
    this.#drop(job, record, reason);
  }

  #drop(job: WatchedJob, record: TaskRecord, reason: HomeReason): void {
    const { copy } = record;
    if (!copy) return;
    if (copy.job !== undefined && (copy.step === 'queued' || copy.step === 'running')) {
      record.toCancel.push({ gateway: copy.gateway, job: copy.job });
      if (record.begun >= MAX_BEGUN) record.givenUpUnder = copy.rulesVersion;
    }
    if (shouldBePutOff(this.context, job, record) || job.isPutOff(record.index)) this.context.polls.hurry();
    record.reason = reason;
    this.#close(job, record, { kind: 'dropped', reason });
    if (copy.job !== undefined && copy.gateway === this.context.gateway?.id && record.toCancel.length > 0)
      this.context.act({ kind: 'cancel', job: copy.job });
  }

  #close(job: WatchedJob, record: TaskRecord, fate: CopyReport['fate']): void {
    const { copy } = record;
    if (!copy) return;
    if (copy.job !== undefined)
      record.pastCopies.push({ job: copy.job, site: copy.site, fate, sent: copy.prepared?.sent ?? [] });
    record.copy = undefined;
    job.copied.delete(record);
    job.hasChanged = true;
    this.#retryAtMs.delete(copy.key);
    this.context.act({ kind: 'save-task', record });
    // A step that is under way still uses the files, and they go when it ends.
    if (!this.#busy.has(copy.key)) this.context.act({ kind: 'discard', copy: refOf(record, copy) });
  }
}
