import { writeFileSync } from 'node:fs';
import { formatDuration } from '@intertie/api';
import { type BackendChange, bareOutcome, type Launch } from '@intertie/core';
import type { Outcome } from '@intertie/protocol';
import type { Logger } from 'pino';
import type { AttemptDir } from '../task/attempt-dir.ts';
import type { Workspace } from '../task/workspace.ts';
import type { Submission } from './commands.ts';
import type { OwnJob } from './listings.ts';
import { EXCLUDING_NODES, type Setbacks, STARTING_GUESTS } from './setbacks.ts';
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

export interface JobContext {
  workspace: Workspace;
  setbacks: Setbacks;
  log: Logger;
  patienceMs: number;
  nowMs(): number;
  /** `dropped` and `ended` are the job's last word. */
  tell(change: BackendChange): void;
  cancel(id: string): void;
  /** False once the gateway has let go of its jobs. */
  isOpen(): boolean;
}

type Stage =
  | 'unsent'
  | 'sending'
  /** Slurm may have it. */
  | 'sent'
  | 'started'
  | 'harvesting'
  | 'over';

/**
 * One attempt's Slurm job. Whether the task started and how it ended are read from its directory,
 * where they are certain. Slurm's listings only say when to stop waiting for that.
 */
export class SlurmJob {
  readonly dir: AttemptDir;
  stage: Stage = 'unsent';
  id: string | undefined;
  /** Where it ran, if its end says anything of that place. */
  nodeList: string | undefined;
  spansNodes = false;
  committed = false;
  forgotten = false;
  #placed = false;
  #everStarted = false;
  #stopping = false;
  #excludesNodes = false;
  /** An earlier gateway sent it, or was just about to. */
  #inherited = false;
  #missingSinceMs: number | undefined;
  /** A shared file system may show the last records late, so an end that leaves none must be seen twice. */
  #seemedOver = false;
  /** Steps that could not read the spool, by name. Each is tried again at the next poll. */
  readonly #postponed = new Map<string, () => void>();
  #unreadable: { sinceMs: number; error: unknown } | undefined;

  constructor(
    readonly launch: Launch,
    private readonly context: JobContext,
    /** When to give up on a guest's getting a place. */
    private readonly placeByMs: number,
  ) {
    this.dir = context.workspace.dirOf(launch.key);
  }

  get isWaiting(): boolean {
    return this.stage === 'unsent' || this.stage === 'sending' || this.stage === 'sent';
  }

  get wasGivenUp(): boolean {
    return this.stage === 'over' && !this.#everStarted;
  }

  /** After a restart. A job that still waits keeps its place in Slurm's queue. */
  resume(): void {
    this.stage = 'sent';
    this.#inherited = true;
    this.#step('resume', () => {
      this.#stopping ||= this.dir.stopped() !== undefined;
      const waits = this.dir.has('submitted') && !this.dir.has('claim');
      if (waits && !this.launch.guest) this.place();
      if (waits) this.look();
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

  sent(submission: Submission): void {
    if (submission.kind === 'sent') this.id ??= submission.id;
    if (this.stage === 'over' && submission.kind === 'sent') this.#cancel();
    if (this.stage !== 'sending') return;
    this.stage = submission.kind === 'not-now' ? 'unsent' : 'sent';
    if (submission.kind === 'refused')
      this.#refused(submission.reason, `Slurm refused it: ${submission.reason}`);
    else if (submission.kind === 'not-now' && this.launch.guest) this.#turnAway();
  }

  /** Fails it at once if Slurm has just refused its like. */
  failIfTooLong(): void {
    const { timeLimitMs } = this.launch;
    if (timeLimitMs !== undefined && this.context.setbacks.has(this.#lengthAsked))
      this.fail(`Slurm's partition or QOS allows less than ${formatDuration(timeLimitMs)}. Lower --time`);
  }

  /** Slurm's own commands cannot tell whether it has started, but the claim can. */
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
    this.#step('stop', () => {
      this.#tryToGiveUp({ kind: 'dropped', key: this.launch.key });
      if (this.stage !== 'started') return;
      // Its node's clock is not ours, so the runtime is left to Slurm's listing.
      if (!this.dir.exit()) this.dir.markStopped('cancelled', '', 0);
      this.#cancel();
    });
  }

  /** Reads its directory for news. */
  look(): void {
    this.#step('look', () => {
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

  checkPatience(): void {
    if (this.#placed || this.context.nowMs() < this.placeByMs) return;
    this.look();
    if (!this.#placed) this.withdraw();
  }

  /** With what Slurm has just listed under its name, if anything. */
  review(listed: OwnJob | undefined): void {
    const postponed = [...this.#postponed].filter(([name]) => name !== 'review');
    this.#postponed.clear();
    for (const [name, step] of postponed) this.#step(name, step);
    this.#step('review', () => this.#review(listed));
    if (this.#postponed.size === 0) this.#unreadable = undefined;
    else if (!listed || hasEnded(listed.state)) this.#checkSpoolPatience();
  }

  get #lengthAsked(): string {
    const { supplier, timeLimitMs } = this.launch;
    return JSON.stringify([supplier, timeLimitMs]);
  }

  #step(name: string, step: () => void): void {
    try {
      step();
    } catch (error) {
      const { log, nowMs } = this.context;
      if (!this.#unreadable)
        log.error(
          { attempt: this.launch.key, error: (error as Error).message },
          "a task's records cannot be read",
        );
      this.#unreadable ??= { sinceMs: nowMs(), error };
      this.#postponed.set(name, step);
    }
  }

  #checkSpoolPatience(): void {
    const { workspace, nowMs, patienceMs, tell } = this.context;
    if (!this.#unreadable || nowMs() - this.#unreadable.sinceMs < SPOOL_PATIENCE * patienceMs) return;
    if (this.stage !== 'sent' && this.stage !== 'started') return;
    this.stage = 'over';
    const outcome = workspace.failure(this.launch, 'bad-result', this.#unreadable.error);
    tell({ kind: 'ended', key: this.launch.key, outcome });
  }

  #review(listed: OwnJob | undefined): void {
    if (this.stage !== 'sent' && this.stage !== 'started') return;
    this.id = listed?.id ?? this.id;
    this.#missingSinceMs = listed ? undefined : (this.#missingSinceMs ?? this.context.nowMs());
    // With very many jobs, a look at each on every round would burden the file system.
    const isAsExpected = listed?.state === (this.stage === 'started' ? 'RUNNING' : 'PENDING');
    if (!isAsExpected) this.look();
    if (!listed) this.#reviewUnlisted();
    else if (hasEnded(listed.state)) this.#reviewEnded(listed);
    else if (this.#stopping) this.#cancel();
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
      this.context.setbacks.note(this.#lengthAsked);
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
    // Only a crash excuses it. Otherwise it counts as a failure, or a job that never shows would be tried without end.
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

  #settle(listed: OwnJob | undefined): void {
    if (this.stage !== 'started') return;
    if (!listed) this.#cancel();
    this.#finish(finalEnding(this.launch, this.dir, listed?.state, listed?.elapsedMs));
  }

  #giveUp(change: BackendChange): void {
    this.#step('give up', () => this.#tryToGiveUp(change));
  }

  #tryToGiveUp(change: BackendChange): void {
    if (!this.isWaiting) return;
    if (this.stage !== 'unsent' && !this.dir.forbidStart()) {
      this.#start();
      this.look();
      return;
    }
    this.stage = 'over';
    this.#cancel();
    this.context.tell(change);
  }

  #start(): void {
    if (!this.#inherited) this.place();
    this.#placed = true;
    this.#everStarted = true;
    this.stage = 'started';
    this.context.tell({ kind: 'started', key: this.launch.key });
    this.context.workspace.feed(this.launch, () => this.stage === 'started' && this.context.isOpen());
  }

  #finish(ending: Outcome): void {
    this.stage = 'harvesting';
    void this.context.workspace.harvest(this.launch, ending).then((outcome) => {
      this.stage = 'over';
      this.context.tell({ kind: 'ended', key: this.launch.key, outcome });
    });
  }

  #cancel(): void {
    if (this.id !== undefined) this.context.cancel(this.id);
  }
}
