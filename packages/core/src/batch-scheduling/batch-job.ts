import type { AttemptKey, Cause, Outcome } from '@intertie/protocol';
import type { BackendChange, Launch } from '../backend/backend.ts';
import { bareOutcome } from '../jobs/verdict.ts';
import { type Cooldowns, EXCLUDING_NODES, STARTING_GUESTS } from './cooldowns.ts';
import { finalEnding, ownEnding, unstartedEnding } from './endings.ts';
import type { JobEnd, JobReason, OwnJob } from './listings.ts';
import type { BatchLog, CancelRequest, JobHandle, SubmitAnswer } from './ports.ts';
import type { BatchSettings } from './settings.ts';
import { SpoolSteps } from './spool-steps.ts';

/** How many times `patienceMs` the records of a job that is over may stay unreadable. */
const UNREADABLE_SPOOL_FACTOR = 10;
const SIGNAL_DELAY_MS = 2_000;

export interface JobContext {
  settings: BatchSettings;
  cooldowns: Cooldowns;
  log: BatchLog;
  nowMs(): number;
  /** `dropped` and `ended` are a job's last report. */
  report(job: BatchJob, change: BackendChange): void;
  cancel(id: string, request: CancelRequest): void;
  removeFiles(key: AttemptKey): void;
}

/** While `sending`, the submit command runs. Once `sent`, the batch system may have the job. */
type Stage = 'unsent' | 'sending' | 'sent' | 'given-up' | 'started' | 'collecting' | 'over';

/**
 * One attempt's job in a batch system. Whether the task started and how it ended are read from its directory,
 * where they are certain. The batch system's listings only say when to stop waiting for those records.
 */
export class BatchJob {
  readonly key: AttemptKey;
  stage: Stage = 'unsent';
  id: string | undefined;
  /** The nodes that the task ran on. This is set only if its outcome should count towards their ratings. */
  nodeList: string | undefined;
  excludesNodes = false;
  /** The gateway has been told that the task has a place. */
  #isPlaced = false;
  #isCommitted = false;
  /** An earlier run of the gateway submitted the job, or was just about to. */
  #isRecovered = false;
  #isStopping = false;
  /** A task that was asked to stop has until this time to end by itself. */
  #graceEndMs: number | undefined;
  #unlistedSinceMs: number | undefined;
  /** A shared file system may show the last records late, so an end that leaves none must be listed twice. */
  #wasListedAsEnded = false;
  readonly #steps: SpoolSteps;

  constructor(
    readonly launch: Launch,
    readonly handle: JobHandle,
    readonly spansNodes: boolean,
    /** A guest that has no place by this time is declined. */
    private readonly placeByMs: number,
    private readonly context: JobContext,
  ) {
    this.key = launch.key;
    this.#steps = new SpoolSteps(context.nowMs, ({ message }) =>
      context.log.error({ attempt: this.key, error: message }, "a task's records cannot be read"),
    );
  }

  /** After a restart, a job that still waits keeps its place in the batch system's queue. */
  recover(): void {
    this.stage = 'sent';
    this.#isRecovered = true;
    this.#steps.run('recover', () => {
      this.#isStopping ||= this.handle.dir.stopped() !== undefined;
      const isQueued = this.handle.dir.has('submitted') && !this.handle.dir.has('claim');
      if (isQueued && !this.launch.guest) this.place();
      if (isQueued) this.readRecords();
      else this.withdraw();
    });
  }

  place(): void {
    if (this.#isPlaced) return;
    this.#isPlaced = true;
    this.context.report(this, { kind: 'placed', key: this.key });
  }

  commit(): void {
    if (!this.#isCommitted && this.#isWaiting)
      this.handle.prepare(this.spansNodes, (error) => this.onPrepared(error));
    this.#isCommitted = true;
  }

  onPrepared(error: unknown): void {
    if (error && this.#isWaiting) this.#failAs(this.handle.faultOutcome('setup-failed', error));
    // The directory may have been made again after its removal, and half-copied inputs may be what fills the disk.
    if (this.stage === 'given-up') this.context.removeFiles(this.key);
  }

  onSubmitted(answer: SubmitAnswer): void {
    if (answer.kind === 'sent') this.id ??= answer.id;
    if (this.stage === 'given-up' && answer.kind === 'sent') this.#cancel('cancel');
    if (this.stage !== 'sending') return;
    this.stage = answer.kind === 'not-now' || answer.kind === 'failed' ? 'unsent' : 'sent';
    if (answer.kind === 'failed') this.#failAs(this.handle.faultOutcome('setup-failed', answer.error));
    else if (answer.kind === 'refused') this.#onRefused(answer.reason, `refused it: ${answer.reason.text}`);
    else if (answer.kind === 'not-now' && this.launch.guest) this.#withdrawFor(STARTING_GUESTS);
  }

  /** Fails the task at once if the same time limit has just been refused to the same user or partner. */
  failIfTooLong(): void {
    const { settings, cooldowns } = this.context;
    if (cooldowns.has(this.#timeLimitCooldown))
      this.#fail(`${settings.timeLimitSource} allows ${this.#timeLimitAdvice}`);
  }

  withdraw(): void {
    this.#giveUp({ kind: 'dropped', key: this.key });
  }

  stop(): void {
    this.#isStopping = true;
    this.#steps.run('stop', () => {
      this.#endUnlessStarted({ kind: 'dropped', key: this.key });
      if (this.stage !== 'started') return;
      if (!this.handle.dir.exit()) this.handle.markStopped('cancelled', '');
      // A plain cancel may signal a script's child first, and the script then exits before its trap can run.
      if (this.#graceEndMs === undefined && this.id !== undefined && this.handle.dir.isReady()) {
        this.#graceEndMs = this.context.nowMs() + this.context.settings.graceMs + SIGNAL_DELAY_MS;
        this.#cancel('stop');
      } else this.#cancelAfterGrace();
    });
  }

  /** Learns from the directory whether the task has got its place, started or ended. */
  readRecords(): void {
    this.#steps.run('read records', () => {
      if (this.stage === 'sending' || this.stage === 'sent') {
        if (this.handle.dir.hasStarted()) this.#start();
        else if (this.launch.guest && this.handle.dir.has('holding')) this.place();
      }
      if (this.stage !== 'started' || !this.handle.dir.has('over')) return;
      const records = this.handle.readEnding();
      const ending = ownEnding(this.launch, records, this.context.settings);
      if (!ending) return;
      this.nodeList = records.nodeList;
      this.#collect(ending);
    });
  }

  declineIfOverdue(): void {
    if (this.#isPlaced || this.context.nowMs() < this.placeByMs) return;
    this.readRecords();
    if (!this.#isPlaced) this.withdraw();
  }

  /** Acts on the job's entry in a new listing, which may have none. */
  review(listed: OwnJob | undefined): void {
    const { settings, nowMs } = this.context;
    this.#steps.retryAndRun('review', () => this.#review(listed));
    const { failure } = this.#steps;
    if (!failure || !this.#isSubmitted || (listed && !listed.end)) return;
    if (nowMs() - failure.sinceMs >= UNREADABLE_SPOOL_FACTOR * settings.patienceMs)
      this.#end(this.handle.faultOutcome('bad-result', failure.error));
  }

  get #isWaiting(): boolean {
    return this.stage === 'unsent' || this.stage === 'sending' || this.stage === 'sent';
  }

  get #isSubmitted(): boolean {
    return this.stage === 'sent' || this.stage === 'started';
  }

  get #timeLimitCooldown(): string {
    return JSON.stringify([this.launch.supplier, this.launch.timeLimitMs]);
  }

  /** Undefined for a task that has no time limit. */
  get #timeLimitAdvice(): string | undefined {
    const { timeLimitMs } = this.launch;
    if (timeLimitMs === undefined) return undefined;
    return `less than ${this.context.settings.formatDuration(timeLimitMs)}. Lower --time`;
  }

  #review(listed: OwnJob | undefined): void {
    if (!this.#isSubmitted) return;
    this.id = listed?.id ?? this.id;
    if (listed) this.#unlistedSinceMs = undefined;
    // With very many jobs, reading each directory after every listing would burden the file system.
    if (listed?.state !== (this.stage === 'started' ? 'running' : 'waiting')) this.readRecords();
    if (!listed) this.#reviewUnlisted();
    else if (listed.end) this.#reviewEnded(listed, listed.end);
    else if (this.#isStopping) this.#cancelAfterGrace();
    else if (listed.state === 'waiting') this.#reviewWaiting(listed.reason);
  }

  #reviewUnlisted(): void {
    const { settings, nowMs } = this.context;
    this.#unlistedSinceMs ??= nowMs();
    if (nowMs() - this.#unlistedSinceMs < settings.patienceMs && !this.handle.dir.has('over')) return;
    // After a crash the job may never have been sent. Any other unlisted job fails, or it could be retried for ever.
    if (this.#isRecovered && this.id === undefined) this.withdraw();
    else this.#fail(`${settings.name} does not list its job`);
    if (this.stage !== 'started') return;
    // A job that is missing from the listing may run on all the same.
    this.#cancel('cancel');
    this.#collect(finalEnding(this.launch, this.handle.readEnding(), {}, settings));
  }

  #reviewEnded(listed: OwnJob, end: JobEnd): void {
    const { settings } = this.context;
    const isCertain = this.#wasListedAsEnded || this.#isStopping || this.handle.dir.has('over');
    this.#wasListedAsEnded = true;
    if (!isCertain) return;
    if (end.kind !== 'cancelled') this.nodeList = listed.nodeList;
    if (this.launch.guest) this.withdraw();
    else this.#failAs(unstartedEnding(end, settings));
    if (this.stage === 'started')
      this.#collect(finalEnding(this.launch, this.handle.readEnding(), listed, settings));
  }

  #reviewWaiting(reason: JobReason): void {
    const { kind, text } = reason;
    const advice = kind === 'maybe-too-long' && this.#timeLimitAdvice;
    const hint = advice ? `. Its partition may allow ${advice}` : '';
    if (kind === 'impossible' || kind === 'too-long' || kind === 'maybe-too-long')
      this.#onRefused(reason, `would never start it (${text})${hint}`);
    // The listings seemed to offer a place to this guest, so they cannot be trusted for the next.
    else if (kind === 'out-of-service' && this.launch.guest) this.#withdrawFor(STARTING_GUESTS);
    else if (kind === 'out-of-service' && this.excludesNodes) this.#withdrawFor(EXCLUDING_NODES);
  }

  #onRefused(reason: JobReason, complaint: string): void {
    if (reason.kind === 'too-long' && this.launch.timeLimitMs !== undefined) {
      this.context.cooldowns.start(this.#timeLimitCooldown);
      this.failIfTooLong();
    }
    // The excluded nodes may be the only ones that suit the task, in ways that we cannot see.
    else if (this.excludesNodes) this.#withdrawFor(EXCLUDING_NODES);
    else this.#fail(`${this.context.settings.name} ${complaint}`);
  }

  /** Hands the task back to be placed anew, and avoids for a while what kept it from starting. */
  #withdrawFor(cooldown: string): void {
    this.context.cooldowns.start(cooldown);
    this.withdraw();
  }

  /** Fails the task for a reason that would hold for another try. A guest that has no place yet is simply declined. */
  #fail(detail: string): void {
    if (this.#isPlaced) this.#failAs(bareOutcome('setup-failed', detail));
    else this.withdraw();
  }

  #failAs(outcome: Outcome): void {
    this.#giveUp({ kind: 'ended', key: this.key, outcome });
  }

  #giveUp(change: BackendChange): void {
    this.#steps.run('give up', () => this.#endUnlessStarted(change));
  }

  /** A batch system's commands cannot tell whether the task has started, but the claim can. */
  #endUnlessStarted(change: BackendChange): void {
    if (!this.#isWaiting) return;
    if (this.stage === 'unsent' || this.handle.forbidStart()) {
      this.stage = 'given-up';
      this.#cancel('cancel');
      this.context.report(this, change);
    } else {
      this.#start();
      this.readRecords();
    }
  }

  #start(): void {
    if (!this.#isRecovered) this.place();
    this.#isPlaced = true;
    this.stage = 'started';
    this.context.report(this, { kind: 'started', key: this.key });
    this.handle.watch(this.#isRecovered, (cause, detail) => this.#kill(cause, detail));
  }

  #collect(ending: Outcome): void {
    this.stage = 'collecting';
    this.handle.collect(ending, (outcome) => this.#end(outcome));
  }

  #end(outcome: Outcome): void {
    this.stage = 'over';
    this.context.report(this, { kind: 'ended', key: this.key, outcome });
  }

  /** There is no grace period, because the task is filling the disk. */
  #kill(cause: Cause, detail: string): void {
    if (this.stage !== 'started') return;
    this.#isStopping = true;
    this.handle.markStopped(cause, detail);
    this.#cancel('kill');
  }

  #cancelAfterGrace(): void {
    if (this.context.nowMs() >= (this.#graceEndMs ?? 0)) this.#cancel('cancel');
  }

  #cancel(request: CancelRequest): void {
    if (this.id !== undefined) this.context.cancel(this.id, request);
  }
}
