import type { AttemptKey, Outcome } from '@intertie/protocol';
import type { BackendChange, Launch } from '../backend/backend.ts';
import { bareOutcome } from '../jobs/verdict.ts';
import { type Cooldowns, EXCLUDING_NODES, STARTING_GUESTS } from './cooldowns.ts';
import { type EndRecords, finalEnding, ownEnding, unstartedEnding } from './endings.ts';
import type {
  BatchEffect,
  CancelRequest,
  JobEvent,
  SpoolAnswer,
  SpoolAnswers,
  SpoolRequest,
  SubmitAnswer,
} from './events.ts';
import type { Hindrance, OwnJob } from './listings.ts';
import type { BatchSettings } from './settings.ts';
import { SpoolRequests } from './spool-requests.ts';

/** How many times `patienceMs` the records of a job that is over may stay unreadable. */
const SPOOL_PATIENCE = 10;
/** How long a signal may take to reach a job. */
const SIGNAL_DELAY_MS = 2_000;

export interface JobContext {
  settings: BatchSettings;
  cooldowns: Cooldowns;
  /** The time of the event that is being handled. */
  nowMs(): number;
  emit(effect: BatchEffect): void;
  /** `dropped` and `ended` are a job's last report. */
  report(job: BatchJob, change: BackendChange): void;
  cancel(id: string, request: CancelRequest): void;
}

/** While `sending`, the submit command runs. Once `sent`, the batch system may have the job. */
type Stage = 'unsent' | 'sending' | 'sent' | 'started' | 'collecting' | 'over';

/**
 * One attempt's job in a batch system. Whether the task started and how it ended are read from its directory,
 * where they are certain. The batch system's listings only say when to stop waiting for those records.
 */
export class BatchJob {
  readonly key: AttemptKey;
  stage: Stage = 'unsent';
  id: string | undefined;
  /** Where the task ran, if its end says anything about that place. */
  nodeList: string | undefined;
  excludesNodes = false;
  /** The gateway has been told that the task has a place. */
  #isPlaced = false;
  #isCommitted = false;
  /** An earlier run of the gateway submitted the job, or was just about to. */
  #isRecovered = false;
  /** What to report if we win the claim. */
  #giveUpAs: BackendChange | undefined;
  #isStopping = false;
  /** Until then a task that was asked to stop is left to end by itself. */
  #graceEndMs: number | undefined;
  /** The job's entry in the latest listing, and whether that listing is still to be acted on. */
  #listed: OwnJob | undefined;
  #isReviewDue = false;
  #missingSinceMs: number | undefined;
  /** A shared file system may show the last records late, so an end that leaves none must be listed twice. */
  #seemedOver = false;
  /** The batch system is done with the job, so no more records will come. */
  #isGone = false;
  readonly #spool: SpoolRequests;

  constructor(
    readonly launch: Launch,
    readonly spansNodes: boolean,
    /** When to give up on a guest's getting a place. */
    private readonly placeByMs: number,
    private readonly context: JobContext,
  ) {
    this.key = launch.key;
    this.#spool = new SpoolRequests(launch.key, context.emit);
  }

  get isWaiting(): boolean {
    return this.stage === 'unsent' || this.stage === 'sending' || this.stage === 'sent';
  }

  handle(event: JobEvent): void {
    if (event.kind === 'commit') this.#commit();
    else if (event.kind === 'withdraw') this.#withdraw();
    else if (event.kind === 'stop') this.#stop();
    else if (event.kind === 'kill') this.#kill(event);
    else if (event.kind === 'prepared' && event.failure) this.#failAs(event.failure);
    else if (event.kind === 'submitted') this.#onSubmitted(event.answer);
    else if (event.kind === 'not-submitted') this.#onNotSubmitted(event.failure);
    else if (event.kind === 'spool-answered') this.#onSpoolAnswer(event.answer);
    else if (event.kind === 'spool-failed') this.#onSpoolFailure(event.request, event.error);
    else if (event.kind === 'collected') this.#end({ kind: 'ended', key: this.key, outcome: event.outcome });
  }

  /** After a restart. A job that still waits keeps its place in the batch system's queue. */
  recover(): void {
    this.stage = 'sent';
    this.#isRecovered = true;
    this.#spool.ask('read-history');
  }

  place(): void {
    if (this.#isPlaced) return;
    this.#isPlaced = true;
    this.context.report(this, { kind: 'placed', key: this.key });
  }

  prepare(): void {
    this.context.emit({ kind: 'prepare', key: this.key, spansNodes: this.spansNodes });
  }

  /** Fails the task at once if the same time limit has just been refused to the same user or partner. */
  failIfTooLong(): void {
    const { settings, cooldowns, nowMs } = this.context;
    const { timeLimitMs } = this.launch;
    if (timeLimitMs === undefined || !cooldowns.has(this.#timeLimitCooldown, nowMs())) return;
    const limit = settings.formatDuration(timeLimitMs);
    this.#fail(`${settings.name}'s partition or QOS allows less than ${limit}. Lower --time`);
  }

  /** Reads the directory if the job has written to it. Declines a guest that has not got its place in time. */
  check(hasNews: boolean): void {
    if (this.stage === 'unsent' && this.#isOverdue) this.#withdraw();
    else if (this.stage !== 'unsent' && (hasNews || this.#isOverdue)) this.#spool.ask('read-progress');
  }

  /** Acts on the job's entry in a new listing, which may have none. */
  review(listed: OwnJob | undefined): void {
    this.#spool.retryFailed();
    if (!this.#isSubmitted) return;
    this.#listed = listed;
    this.#isReviewDue = true;
    this.id = listed?.id ?? this.id;
    this.#missingSinceMs = listed ? undefined : (this.#missingSinceMs ?? this.context.nowMs());
    // With very many jobs, reading each directory after every listing would burden the file system.
    if (listed?.state === (this.stage === 'started' ? 'running' : 'waiting')) this.#finishReview(false);
    else this.#spool.ask('read-progress');
  }

  get #isSubmitted(): boolean {
    return this.stage === 'sent' || this.stage === 'started';
  }

  get #isOverdue(): boolean {
    return !this.#isPlaced && this.context.nowMs() >= this.placeByMs;
  }

  get #timeLimitCooldown(): string {
    return JSON.stringify([this.launch.supplier, this.launch.timeLimitMs]);
  }

  #commit(): void {
    if (!this.#isCommitted && this.isWaiting) this.prepare();
    this.#isCommitted = true;
  }

  #onSubmitted(answer: SubmitAnswer): void {
    if (answer.kind === 'sent') this.id ??= answer.id;
    if (this.stage === 'over' && answer.kind === 'sent') this.#cancel('cancel');
    if (this.stage !== 'sending') return;
    this.stage = answer.kind === 'not-now' ? 'unsent' : 'sent';
    if (answer.kind === 'refused') this.#onRefused(answer.reason, `refused it: ${answer.reason.text}`);
    else if (answer.kind === 'not-now' && this.launch.guest) this.#withdrawFor(STARTING_GUESTS);
  }

  #onNotSubmitted(failure: Outcome): void {
    if (this.stage === 'sending') this.stage = 'unsent';
    this.#failAs(failure);
  }

  #onSpoolAnswer(answer: SpoolAnswer): void {
    this.#spool.onAnswered(answer.request);
    if (answer.request === 'read-history') this.#onHistory(answer);
    else if (answer.request === 'read-progress') this.#onProgress(answer);
    else if (answer.request === 'read-ending') this.#onEnding(answer);
    else if (answer.request === 'forbid-start') this.#onClaimDecided(answer.won);
    else if (this.stage === 'started') this.#signalStop(answer.isReady);
  }

  #onSpoolFailure(request: SpoolRequest, error: Error): void {
    const { settings, nowMs, emit } = this.context;
    const failingMs = this.#spool.onFailed(request, error, nowMs());
    const hasLeftQueue = this.#missingSinceMs !== undefined || this.#listed?.state === 'ended';
    if (this.#isSubmitted && hasLeftQueue && failingMs >= SPOOL_PATIENCE * settings.patienceMs) {
      this.stage = 'collecting';
      emit({ kind: 'abandon', key: this.key, error });
    } else if (request === 'read-progress')
      // The listing and the deadline still apply, and the claim keeps it safe to act on them.
      this.#onProgress({ isHolding: false, hasStarted: false, isOver: false });
  }

  #onHistory({ wasStopped, isQueued }: SpoolAnswers['read-history']): void {
    this.#isStopping ||= wasStopped;
    if (isQueued && !this.launch.guest) this.place();
    if (isQueued) this.#spool.ask('read-progress');
    else this.#withdraw();
  }

  #onProgress({ isHolding, hasStarted, isOver }: SpoolAnswers['read-progress']): void {
    if (this.stage === 'sending' || this.stage === 'sent') {
      if (hasStarted) this.#start();
      else if (isHolding) this.place();
    }
    if (this.#isReviewDue && this.#isSubmitted) this.#finishReview(isOver);
    if (this.#isOverdue) this.#withdraw();
    if (this.stage !== 'started' || !(isOver || this.#isGone)) return;
    // A job that is missing from the listing may run on all the same.
    if (!isOver && !this.#listed) this.#cancel('cancel');
    this.#spool.ask('read-ending');
  }

  #finishReview(isOver: boolean): void {
    const listed = this.#listed;
    this.#isReviewDue = false;
    this.#isGone = false;
    if (!listed) this.#reviewUnlisted(isOver);
    else if (listed.end) {
      this.#isGone = isOver || this.#seemedOver || this.#isStopping;
      this.#seemedOver = true;
      if (!this.#isGone) return;
      if (listed.end.kind !== 'cancelled') this.nodeList = listed.nodeList;
      if (this.launch.guest) this.#withdraw();
      else this.#failAs(unstartedEnding(listed.end, this.context.settings));
    } else if (this.#isStopping) this.#cancelAfterGrace();
    else if (listed.state === 'waiting') this.#reviewWaiting(listed.reason);
  }

  #reviewUnlisted(isOver: boolean): void {
    const { settings, nowMs } = this.context;
    this.#isGone = isOver || nowMs() - (this.#missingSinceMs ?? 0) >= settings.patienceMs;
    if (!this.#isGone) return;
    // After a crash the job may never have been sent. Any other fails, or it could be tried again without end.
    if (this.#isRecovered && this.id === undefined) this.#withdraw();
    else this.#fail(`${settings.name} does not list its job`);
  }

  #reviewWaiting(reason: Hindrance): void {
    const { kind, text } = reason;
    const { timeLimitMs } = this.launch;
    const hint =
      kind === 'maybe-too-long' && timeLimitMs !== undefined
        ? `. Its partition may allow less than ${this.context.settings.formatDuration(timeLimitMs)}. Lower --time`
        : '';
    if (kind === 'impossible' || kind === 'too-long' || kind === 'maybe-too-long')
      this.#onRefused(reason, `would never start it (${text})${hint}`);
    // The listings seemed to offer a place to this guest, so they cannot be trusted for the next.
    else if (kind === 'out-of-service' && this.launch.guest) this.#withdrawFor(STARTING_GUESTS);
    else if (kind === 'out-of-service' && this.excludesNodes) this.#withdrawFor(EXCLUDING_NODES);
  }

  #onRefused(reason: Hindrance, complaint: string): void {
    const { settings, cooldowns, nowMs } = this.context;
    if (reason.kind === 'too-long' && this.launch.timeLimitMs !== undefined) {
      cooldowns.start(this.#timeLimitCooldown, nowMs());
      this.failIfTooLong();
    }
    // The excluded nodes may be the only ones that suit the task, in ways that we cannot see.
    else if (this.excludesNodes) this.#withdrawFor(EXCLUDING_NODES);
    else this.#fail(`${settings.name} ${complaint}`);
  }

  /** Hands the task back to be placed anew, and avoids for a while what kept it from starting. */
  #withdrawFor(cooldown: string): void {
    this.context.cooldowns.start(cooldown, this.context.nowMs());
    this.#withdraw();
  }

  #withdraw(): void {
    this.#giveUp({ kind: 'dropped', key: this.key });
  }

  /** For a reason that would hold for another try. A guest that has no place yet is simply declined. */
  #fail(detail: string): void {
    if (this.#isPlaced) this.#failAs(bareOutcome('setup-failed', detail));
    else this.#withdraw();
  }

  #failAs(outcome: Outcome): void {
    this.#giveUp({ kind: 'ended', key: this.key, outcome });
  }

  /** Ends the attempt unless its task has started. A batch system's commands cannot tell that, but the claim can. */
  #giveUp(change: BackendChange): void {
    if (!this.isWaiting) return;
    this.#giveUpAs ??= change;
    if (this.stage === 'unsent') this.#onClaimDecided(true);
    else this.#spool.ask('forbid-start');
  }

  #onClaimDecided(won: boolean): void {
    if (!this.isWaiting || !this.#giveUpAs) return;
    if (won) {
      this.#cancel('cancel');
      this.#end(this.#giveUpAs);
    } else {
      this.#start();
      this.#spool.ask('read-progress');
    }
  }

  #start(): void {
    if (!this.#isRecovered) this.place();
    this.#isPlaced = true;
    this.stage = 'started';
    this.context.report(this, { kind: 'started', key: this.key });
    this.context.emit({ kind: 'watch', key: this.key, isRecovered: this.#isRecovered });
    if (this.#isStopping) this.#spool.ask('mark-cancelled');
  }

  #onEnding(records: EndRecords): void {
    if (this.stage !== 'started') return;
    const { settings, emit } = this.context;
    let ending = records.isOver ? ownEnding(this.launch, records, settings) : undefined;
    if (ending) this.nodeList = records.nodeList;
    else if (this.#isGone) ending = finalEnding(this.launch, records, this.#listed ?? {}, settings);
    else return;
    this.stage = 'collecting';
    emit({ kind: 'collect', key: this.key, ending });
  }

  #end(change: BackendChange): void {
    this.stage = 'over';
    this.context.report(this, change);
  }

  #stop(): void {
    this.#isStopping = true;
    if (this.stage === 'started') this.#spool.ask('mark-cancelled');
    else this.#withdraw();
  }

  /** A plain cancel may signal a script's child first, and the script then exits before its trap can run. */
  #signalStop(isReady: boolean): void {
    if (this.#graceEndMs === undefined && this.id !== undefined && isReady) {
      this.#graceEndMs = this.context.nowMs() + this.context.settings.graceMs + SIGNAL_DELAY_MS;
      this.#cancel('stop');
    } else this.#cancelAfterGrace();
  }

  /** There is no grace period, because the task is filling the disk. */
  #kill({ cause, detail }: Pick<Outcome, 'cause' | 'detail'>): void {
    if (this.stage !== 'started') return;
    this.#isStopping = true;
    this.context.emit({ kind: 'mark-stopped', key: this.key, cause, detail });
    this.#cancel('kill');
  }

  #cancelAfterGrace(): void {
    if (this.context.nowMs() >= (this.#graceEndMs ?? 0)) this.#cancel('cancel');
  }

  #cancel(request: CancelRequest): void {
    if (this.id !== undefined) this.context.cancel(this.id, request);
  }
}
