import { writeFileSync } from 'node:fs';
import { formatDuration } from '@intertie/common';
import { type BackendChange, bareOutcome, type Launch, totalBytes } from '@intertie/core';
import type { Cause, Outcome } from '@intertie/protocol';
import type { Logger } from 'pino';
import type { Attempt } from '../../attempt/attempt.ts';
import type { Attempts } from '../../attempt/attempts.ts';
import type { GuestDiskMonitor } from '../../attempt/guest-disk-monitor.ts';
import { GRACE_SECONDS, STOP_REQUEST } from '../../scripts/background.ts';
import type { AttemptDir } from '../../spool/attempt-dir.ts';
import type { SbatchAnswer } from './commands.ts';
import { KILL_REQUEST } from './job-scripts.ts';
import type { OwnJob } from './listings.ts';
import { EXCLUDING_NODES, type Setbacks, STARTING_GUESTS } from './setbacks.ts';
import { SpoolSteps } from './spool-steps.ts';
import {
  finalEnding,
  hasEnded,
  isHopeless,
  isOutOfService,
  isTooLong,
  ownEnding,
  unstartedEnding,
} from './states.ts';

/** How many times `slurm.patience` the records of a job that is over may stay unreadable. */
const SPOOL_PATIENCE = 10;
/** How long a signal may take to reach a job. */
const STOP_REQUEST_MS = 2_000;

export interface JobContext {
  attempts: Attempts;
  disk: GuestDiskMonitor;
  setbacks: Setbacks;
  log: Logger;
  patienceMs: number;
  nowMs(): number;
  /** `dropped` and `ended` are the job's last word. */
  tell(change: BackendChange): void;
  cancel(id: string, signal?: string): void;
}

type Stage =
  | 'unsent'
  /** sbatch is running. */
  | 'sending'
  /** Slurm may have it. */
  | 'sent'
  | 'started'
  /** The task has ended, and its files are being collected. */
  | 'harvesting'
  | 'over';

/**
 * One attempt's Slurm job. Whether the task started and how it ended are read from its directory,
 * where they are certain. Slurm's listings only say when to stop waiting for that.
 */
export class SlurmJob {
  readonly attempt: Attempt;
  readonly dir: AttemptDir;
  stage: Stage = 'unsent';
  id: string | undefined;
  /** Where it ran, if its end says anything of that place. */
  nodeList: string | undefined;
  spansNodes = false;
  /** A guest's origin has told it to run. */
  committed = false;
  /** The core has been told that it has a place. */
  #placed = false;
  #stopping = false;
  /** Until then a task that was asked to stop is left to end by itself. */
  #graceEndMs: number | undefined;
  #excludesNodes = false;
  /** An earlier gateway sent it, or was just about to. */
  #inherited = false;
  #missingSinceMs: number | undefined;
  /** A shared file system may show the last records late, so an end that leaves none must be seen twice. */
  #seemedOver = false;
  readonly #steps: SpoolSteps;

  constructor(
    readonly launch: Launch,
    private readonly context: JobContext,
    /** When to give up on a guest's getting a place. */
    private readonly placeByMs: number,
  ) {
    this.attempt = context.attempts.add(launch);
    this.dir = this.attempt.dir;
    this.#steps = new SpoolSteps(launch.key, context);
  }

  get isWaiting(): boolean {
    return this.stage === 'unsent' || this.stage === 'sending' || this.stage === 'sent';
  }

  /** After a restart. A job that still waits keeps its place in Slurm's queue. */
  resume(): void {
    this.stage = 'sent';
    this.#inherited = true;
    this.#steps.run('resume', () => {
      this.#stopping ||= this.dir.stopped() !== undefined;
      const waits = this.dir.has('submitted') && !this.dir.has('claim');
      if (waits && !this.launch.guest) this.place();
      if (waits) this.readNews();
      else this.withdraw();
    });
  }

  place(): void {
    if (this.#placed) return;
    this.#placed = true;
    this.context.tell({ kind: 'placed', key: this.launch.key });
  }

  /** Returns which of these nodes sbatch should exclude. */
  keepOff(nodes: string[]): string[] {
    this.#excludesNodes = nodes.length > 0 && !this.context.setbacks.has(EXCLUDING_NODES);
    return this.#excludesNodes ? nodes : [];
  }

  /** Call before sbatch. Whatever happens next, this attempt is not submitted again after a restart. */
  beginSending(): void {
    writeFileSync(this.dir.path('submitted'), '');
    this.stage = 'sending';
  }

  sent(answer: SbatchAnswer): void {
    if (answer.kind === 'sent') this.id ??= answer.id;
    if (this.stage === 'over' && answer.kind === 'sent') this.#cancel();
    if (this.stage !== 'sending') return;
    this.stage = answer.kind === 'not-now' ? 'unsent' : 'sent';
    if (answer.kind === 'refused') this.#refused(answer.reason, `Slurm refused it: ${answer.reason}`);
    else if (answer.kind === 'not-now' && this.launch.guest) this.#turnAway();
  }

  /** Fails it at once if Slurm has just refused the same time limit to the same user or partner. */
  failIfTooLong(): void {
    const { timeLimitMs } = this.launch;
    if (timeLimitMs !== undefined && this.context.setbacks.has(this.#timeLimitSetback))
      this.fail(`Slurm's partition or QOS allows less than ${formatDuration(timeLimitMs)}. Lower --time`);
  }

  /** Drops it, unless it has started. Slurm's own commands cannot tell that, but the claim can. */
  withdraw(): void {
    this.#giveUp({ kind: 'dropped', key: this.launch.key });
  }

  /** For a reason that would hold for another try. A guest that has no place yet is simply declined. */
  fail(detail: string): void {
    if (this.#placed) this.failAs(bareOutcome('setup-failed', detail));
    else this.withdraw();
  }

  failAs(outcome: Outcome): void {
    this.#giveUp({ kind: 'ended', key: this.launch.key, outcome });
  }

  stop(): void {
    this.#stopping = true;
    this.#steps.run('stop', () => {
      this.#tryToGiveUp({ kind: 'dropped', key: this.launch.key });
      if (this.stage !== 'started') return;
      // Its node's clock is not ours, so the runtime is left to Slurm's listing.
      if (!this.dir.exit()) this.dir.markStopped('cancelled', '', 0);
      this.#askToStop();
    });
  }

  /** Learns from its directory whether it has got its place, started or ended. */
  readNews(): void {
    this.#steps.run('read news', () => {
      if (this.isWaiting && this.stage !== 'unsent') {
        if (this.dir.hasStarted()) this.#start();
        else if (this.launch.guest && this.dir.has('holding')) this.place();
      }
      const ending = this.stage === 'started' && this.dir.has('over') && ownEnding(this.launch, this.dir);
      if (!ending) return;
      this.nodeList = this.dir.read('node').trim();
      this.#finish(ending);
    });
  }

  /** Declines a guest that has not got its place in time. */
  checkPatience(): void {
    if (this.#placed || this.context.nowMs() < this.placeByMs) return;
    this.readNews();
    if (!this.#placed) this.withdraw();
  }

  /** Acts on what Slurm has just listed under its name, which may be nothing. */
  review(listed: OwnJob | undefined): void {
    this.#steps.retryAndRun('review', () => this.#review(listed));
    if (!listed || hasEnded(listed.state)) this.#checkSpoolPatience();
  }

  get #timeLimitSetback(): string {
    const { supplier, timeLimitMs } = this.launch;
    return JSON.stringify([supplier, timeLimitMs]);
  }

  /** Ends a job that Slurm is done with, if its records have been unreadable for too long. */
  #checkSpoolPatience(): void {
    const { nowMs, patienceMs, tell } = this.context;
    const { failure } = this.#steps;
    if (!failure || nowMs() - failure.sinceMs < SPOOL_PATIENCE * patienceMs) return;
    if (this.stage !== 'sent' && this.stage !== 'started') return;
    this.stage = 'over';
    this.context.disk.forget(this.dir);
    this.attempt.end();
    const outcome = this.attempt.faultOutcome('bad-result', failure.error);
    tell({ kind: 'ended', key: this.launch.key, outcome });
  }

  #review(listed: OwnJob | undefined): void {
    if (this.stage !== 'sent' && this.stage !== 'started') return;
    this.id = listed?.id ?? this.id;
    this.#missingSinceMs = listed ? undefined : (this.#missingSinceMs ?? this.context.nowMs());
    // With very many jobs, a look at each on every round would burden the file system.
    const isAsExpected = listed?.state === (this.stage === 'started' ? 'RUNNING' : 'PENDING');
    if (!isAsExpected) this.readNews();
    if (!listed) this.#reviewUnlisted();
    else if (hasEnded(listed.state)) this.#reviewEnded(listed);
    else if (this.#stopping) this.#cancelAfterGrace();
    else if (listed.state === 'PENDING') this.#reviewWaiting(listed.reason);
  }

  #reviewWaiting(reason: string): void {
    if (isHopeless(reason))
      this.#refused(reason, `Slurm would never start it (${reason})${this.#likelyCause(reason)}`);
    else if (this.launch.guest && isOutOfService(reason)) this.#turnAway();
    else if (this.#excludesNodes && isOutOfService(reason)) this.#stopExcluding();
  }

  /** For a job that is too long, Slurm gives this reason and its exact one by turns. */
  #likelyCause(reason: string): string {
    const { timeLimitMs } = this.launch;
    if (reason !== 'PartitionConfig' || timeLimitMs === undefined) return '';
    return `. Its partition may allow less than ${formatDuration(timeLimitMs)}. Lower --time`;
  }

  #refused(reason: string, detail: string): void {
    if (isTooLong(reason) && this.launch.timeLimitMs !== undefined) {
      this.context.setbacks.note(this.#timeLimitSetback);
      this.failIfTooLong();
    } else if (this.#excludesNodes) this.#stopExcluding();
    else this.fail(detail);
  }

  /** The excluded nodes may be the only ones that suit it, in ways that we cannot see. It is placed anew. */
  #stopExcluding(): void {
    this.context.setbacks.note(EXCLUDING_NODES);
    this.withdraw();
  }

  /** For a guest that Slurm cannot start now, whatever its listings seemed to offer. */
  #turnAway(): void {
    this.context.setbacks.note(STARTING_GUESTS);
    this.withdraw();
  }

  #reviewUnlisted(): void {
    const missingMs = this.context.nowMs() - (this.#missingSinceMs ?? 0);
    if (missingMs < this.context.patienceMs && !this.dir.has('over')) return;
    // After a crash it may never have been sent. Otherwise it fails, or one that never shows would be tried without end.
    if (this.#inherited && this.id === undefined) this.withdraw();
    else this.fail('Slurm does not list its job');
    this.#settle(undefined);
  }

  #reviewEnded(listed: OwnJob): void {
    const certain = this.#seemedOver || this.#stopping || this.dir.has('over');
    this.#seemedOver = true;
    if (!certain) return;
    if (listed.state !== 'CANCELLED') this.nodeList = listed.nodeList;
    if (this.launch.guest) this.withdraw();
    else this.failAs(unstartedEnding(listed.state));
    this.#settle(listed);
  }

  /** Finishes a task that started, now that its job is gone. */
  #settle(listed: OwnJob | undefined): void {
    if (this.stage !== 'started') return;
    if (!listed) this.#cancel();
    this.#finish(finalEnding(this.launch, this.dir, listed?.state, listed?.elapsedMs));
  }

  #giveUp(change: BackendChange): void {
    this.#steps.run('give up', () => this.#tryToGiveUp(change));
  }

  #tryToGiveUp(change: BackendChange): void {
    if (!this.isWaiting) return;
    if (this.stage !== 'unsent' && !this.attempt.forbidStart()) {
      this.#start();
      this.readNews();
      return;
    }
    this.attempt.end();
    this.stage = 'over';
    this.#cancel();
    this.context.tell(change);
  }

  #start(): void {
    if (!this.#inherited) this.place();
    this.#placed = true;
    this.stage = 'started';
    this.context.tell({ kind: 'started', key: this.launch.key });
    const guest = this.launch.guest ? { inputBytes: totalBytes(this.launch.inputs) } : undefined;
    this.context.disk.add({
      dir: this.dir,
      guest,
      stop: (cause, detail) => this.#kill(cause, detail),
      mayBeRecovered: this.#inherited,
    });
    this.attempt.markRunning();
  }

  #finish(ending: Outcome): void {
    this.stage = 'harvesting';
    void this.attempt.collect(this.#afterDisk(ending)).then((outcome) => {
      this.stage = 'over';
      this.context.tell({ kind: 'ended', key: this.launch.key, outcome });
    });
  }

  async #afterDisk(ending: Outcome): Promise<Outcome> {
    const stop = await this.context.disk.finish(this.dir);
    const settled = stop && { ...bareOutcome(stop.cause, stop.detail), runtimeMs: ending.runtimeMs };
    return settled ?? ending;
  }

  /** With no grace, since it is filling the disk. */
  #kill(cause: Cause, detail: string): void {
    if (this.stage !== 'started') return;
    this.#stopping = true;
    this.dir.markStopped(cause, detail, 0);
    if (this.id !== undefined) this.context.cancel(this.id, KILL_REQUEST);
  }

  /** A plain scancel may signal a script's child first, and the script then exits before its trap can run. */
  #askToStop(): void {
    if (this.#graceEndMs === undefined && this.id !== undefined && this.dir.isReady()) {
      this.#graceEndMs = this.context.nowMs() + GRACE_SECONDS * 1000 + STOP_REQUEST_MS;
      this.context.cancel(this.id, STOP_REQUEST);
    } else this.#cancelAfterGrace();
  }

  #cancelAfterGrace(): void {
    if (this.context.nowMs() >= (this.#graceEndMs ?? 0)) this.#cancel();
  }

  #cancel(): void {
    if (this.id !== undefined) this.context.cancel(this.id);
  }
}
