// The user's agent, as a state machine: it takes events, and returns actions for cli/travel/agent to carry out.

import { groupBy } from 'es-toolkit';
import type { Instant } from '../../util/clock.ts';
import { HOUR_MS } from '../../util/time.ts';
import { AgentContext } from './context.ts';
import { Copies } from './copies.ts';
import { JobReports } from './job-reports.ts';
import type { AgentAction, AgentEvent, Partners } from './messages.ts';
import { offerCopies } from './offers.ts';
import { updateStartTimes } from './put-off.ts';
import type { QueueEntry } from './queue-entry.ts';
import { isBeingPrepared, type TaskRecord } from './task-record.ts';
import type { TrackRecord } from './track-records.ts';
import { WATCHED_RUN_MS, WatchedJob } from './watched-job.ts';

const REPORT_GAP_MS = 1_000;
/** The gateway cancels a copy that no report has named for ten minutes. */
const REMINDER_GAP_MS = 120_000;
const MAX_SLURM_SILENCE_MS = 6 * HOUR_MS;
/** These come even when the user's jobs and copies stay as they are. */
const ROUTINE_EVENTS: AgentEvent['kind'][] = ['queue', 'partners', 'settled', 'gateway-lost'];

export class TravelAgent {
  readonly #context: AgentContext;
  readonly #copies: Copies;
  readonly #reports = new Map<WatchedJob, JobReports>();
  /** The deliveries that are being settled just now, by task. */
  readonly #settling = new Set<TaskRecord>();
  /** The tasks of the last listing, and their phases. */
  #phases = '';
  #reportAtMs = 0;
  #remindAtMs = 0;
  #slurmSilentSinceMs?: number;

  constructor(trackRecords: TrackRecord[] = []) {
    this.#context = new AgentContext(trackRecords);
    this.#copies = new Copies(this.#context);
  }

  /** Takes the events since the last call. Call it even with none: twice a second, or more seldom by `quietMs`. */
  step(events: AgentEvent[], now: Instant): AgentAction[] {
    const context = this.#context;
    context.now = now;
    for (const event of events) this.#handle(event);
    for (const job of context.jobs.values()) this.#copies.resume(job);
    offerCopies(context, this.#copies);
    if (now.monotonicMs >= this.#reportAtMs || this.isFinished) this.#report();
    const hasCopies = [...context.jobs.values()].some(({ copied }) => copied.size > 0);
    if (!this.isFinished && context.polls.startIfDue(now.monotonicMs, hasCopies))
      context.act({ kind: 'list-queue' });
    return context.actions.splice(0);
  }

  /** For how long no job and no copy had changed at the last step. */
  get quietMs(): number {
    return this.#context.now.monotonicMs - this.#context.polls.changedAtMs;
  }

  /** No job needs watching, or the cluster is gone. The gateway ends by itself any copy that could not be cancelled. */
  get isFinished(): boolean {
    const { monotonicMs } = this.#context.now;
    if (monotonicMs - (this.#slurmSilentSinceMs ?? monotonicMs) > MAX_SLURM_SILENCE_MS) return true;
    for (const job of this.#context.jobs.values()) {
      const awaitsGateway = ({ copy }: TaskRecord): boolean =>
        copy?.step === 'submitting' && !this.#context.gateway;
      if (job.needsWatching || ![...job.copied].every(awaitsGateway)) return false;
    }
    return true;
  }

  /** The submissions of which no task waits any more. */
  get startedSubmissions(): string[] {
    return [...this.#context.jobs].flatMap(([id, { isPending }]) => (isPending ? [] : id));
  }

  /** The tasks whose claims are worth watching, by submission. A start at home would end their copies. */
  get copiedTasks(): Map<string, Set<string>> {
    const jobs = [...this.#context.jobs].filter(([, { copied }]) => copied.size > 0);
    return new Map(jobs.map(([id, { copied }]) => [id, new Set([...copied].map(({ taskId }) => taskId))]));
  }

  #handle(event: AgentEvent): void {
    const context = this.#context;
    if (!ROUTINE_EVENTS.includes(event.kind)) context.polls.changedAtMs = context.now.monotonicMs;
    switch (event.kind) {
      case 'submission':
        this.#onSubmission(event);
        break;
      case 'queue':
        context.polls.onAnswer(context.now.monotonicMs);
        this.#slurmSilentSinceMs = event.entries
          ? undefined
          : (this.#slurmSilentSinceMs ?? context.now.monotonicMs);
        if (event.entries) this.#onQueue(event.entries);
        break;
      case 'started-at-home':
        this.#onStartAtHome(event);
        break;
      case 'gateway':
        this.#onGateway(event);
        break;
      case 'gateway-lost':
        context.gateway = undefined;
        break;
      case 'partners':
        this.#onPartners(event.partners);
        break;
      case 'step':
        this.#copies.onStep(event.copy, event.result);
        break;
      case 'gateway-job':
        this.#onGatewayJob(event);
        break;
      case 'settled':
        this.#onSettled(event);
        break;
    }
  }

  #onSubmission({ submission, records, reports }: AgentEvent & { kind: 'submission' }): void {
    for (const record of records) {
      if (isBeingPrepared(record.copy)) record.copy = undefined;
      else if (record.copy?.step === 'offering') record.copy.step = 'delivering';
    }
    const job = new WatchedJob(submission, records, this.#context.now.monotonicMs);
    this.#context.jobs.set(submission.id, job);
    this.#reports.set(job, new JobReports(job, reports));
    this.#slurmSilentSinceMs = undefined;
    this.#context.polls.expectChange();
    this.#catchUp(job);
  }

  #onQueue(entries: QueueEntry[]): void {
    const { jobs, polls, now, trackRecords } = this.#context;
    const phases = entries
      .map(({ slurmId, tasks, phase }) => `${slurmId} ${tasks} ${phase}`)
      .sort()
      .join();
    if (phases !== this.#phases) polls.changedAtMs = now.monotonicMs;
    this.#phases = phases;
    const bySlurmId = groupBy(entries, ({ slurmId }) => slurmId);
    // Slurm uses an id again when its numbers wrap round. The job is then that of the newest submission.
    for (const job of [...jobs.values()].sort(
      (a, b) => b.submission.submittedAt - a.submission.submittedAt,
    )) {
      const { slurmId } = job.submission;
      const listed = bySlurmId[slurmId] ?? [];
      bySlurmId[slurmId] = [];
      if (job.seenAtMs > polls.askedAtMs) continue;
      for (const [index, { state, ranMs, timeLimitMs }] of job.list(listed, now)) {
        const record = job.records.get(index);
        const ranAtHome = state === 'COMPLETED' && !record?.travelled && record?.copy?.step !== 'delivering';
        if (ranAtHome) trackRecords.noteRun(job.script, ranMs, timeLimitMs);
      }
      const long = listed.find(({ phase, ranMs }) => phase === 'running' && ranMs >= WATCHED_RUN_MS);
      if (long) trackRecords.noteLongRun(job.script, long.ranMs, long.timeLimitMs);
      this.#copies.review(job);
      this.#settle(job);
      if (listed.length === 0 && job.copied.size === 0) this.#forget(job);
    }
    updateStartTimes(this.#context);
  }

  #settle(job: WatchedJob): void {
    for (const record of job.copied) {
      if (record.copy?.step !== 'delivering' || this.#settling.has(record)) continue;
      this.#settling.add(record);
      const { submissionId, taskId, index } = record;
      this.#context.act({ kind: 'settle', task: { submissionId, taskId }, entry: job.entries[index] });
    }
  }

  #onSettled({ task, status }: AgentEvent & { kind: 'settled' }): void {
    const job = this.#context.jobs.get(task.submissionId);
    const record = job?.recordOf(task.taskId);
    if (!job || !record) return;
    this.#settling.delete(record);
    if (status?.isSettled) this.#copies.onSettled(job, record, status);
    this.#copies.review(job);
  }

  #onStartAtHome({ task, restartCount }: AgentEvent & { kind: 'started-at-home' }): void {
    const job = this.#context.jobs.get(task.submissionId);
    const record = job?.recordOf(task.taskId);
    if (!job || !record?.copy || restartCount <= (record.claimed ?? -1)) return;
    record.claimed = restartCount;
    this.#copies.review(job);
    this.#context.polls.expectChange();
  }

  #onGateway({ id, rulesVersion }: AgentEvent & { kind: 'gateway' }): void {
    const context = this.#context;
    const before = context.gateway;
    context.gateway = { id, rulesVersion };
    for (const job of context.jobs.values()) {
      // Whatever stood in the way may be gone.
      [job.refusal, job.snapshotAtMs, job.dropsInARow, job.futileAttempts] = [undefined, undefined, 0, 0];
      this.#copies.review(job);
      if (before) continue;
      this.#catchUp(job);
      const reports = this.#reports.get(job)?.all() ?? [];
      if (reports.length > 0) context.act({ kind: 'send-reports', reports });
    }
  }

  #onPartners(partners: Partners): void {
    const context = this.#context;
    const hasChanged = partners.count !== context.partners.count;
    context.partners = partners;
    for (const job of hasChanged ? context.jobs.values() : []) {
      if (job.refusal?.reason.kind === 'no-partner') job.refusal = undefined;
      // No event says that a copy's host has gone away or come back.
      this.#catchUp(job);
    }
  }

  /** Asks the gateway for what happened while nobody listened. */
  #catchUp({ records }: WatchedJob): void {
    const context = this.#context;
    for (const { copy, toCancel } of records.values()) {
      if (copy?.job !== undefined && copy.gateway === context.gateway?.id)
        context.act({ kind: 'look-up', job: copy.job });
      for (const { gateway, job } of toCancel)
        if (gateway === context.gateway?.id) context.act({ kind: 'cancel', job });
    }
  }

  #onGatewayJob({ job: id, state, site }: AgentEvent & { kind: 'gateway-job' }): void {
    const { jobs, gateway } = this.#context;
    for (const job of jobs.values()) {
      for (const record of job.records.values()) {
        if (record.copy?.job === id && record.copy.gateway === gateway?.id) {
          record.copy.site ??= site;
          this.#copies.onGatewayJob(job, record, state);
        }
        if (state !== 'ended' || !record.toCancel.some((each) => each.job === id)) continue;
        record.toCancel = record.toCancel.filter((each) => each.job !== id);
        record.pastCopies = record.pastCopies.map((past) => (past.job === id ? { ...past, site } : past));
        job.hasChanged = true;
        this.#context.act({ kind: 'save-task', record });
      }
    }
  }

  #forget(job: WatchedJob): void {
    this.#reportNews([job]);
    const reports = this.#reports.get(job)?.all() ?? [];
    this.#context.act({ kind: 'forget', submission: job.submission, reports });
    this.#context.jobs.delete(job.submission.id);
    this.#reports.delete(job);
  }

  #report(): void {
    const context = this.#context;
    this.#reportAtMs = context.now.monotonicMs + REPORT_GAP_MS;
    this.#reportNews([...context.jobs.values()].filter((job) => job.hasChanged && !job.isUnlisted));
    const records = context.trackRecords.takeIfChanged();
    if (records) context.act({ kind: 'save-track-records', records });
    if (!context.gateway || context.now.monotonicMs < this.#remindAtMs) return;
    this.#remindAtMs = context.now.monotonicMs + REMINDER_GAP_MS;
    const reports = [...this.#reports].flatMap(([{ copied }, ofJob]) =>
      ofJob.of([...copied].map(({ index }) => index).sort((a, b) => a - b)),
    );
    if (reports.length > 0) context.act({ kind: 'send-reports', reports });
  }

  #reportNews(jobs: WatchedJob[]): void {
    const all = jobs.flatMap((job) => {
      job.hasChanged = false;
      const reports = this.#reports.get(job)?.takeNews() ?? [];
      if (reports.length > 0)
        this.#context.act({ kind: 'save-reports', slurmId: job.submission.slurmId, reports });
      return reports;
    });
    if (all.length > 0 && this.#context.gateway) this.#context.act({ kind: 'send-reports', reports: all });
  }
}
