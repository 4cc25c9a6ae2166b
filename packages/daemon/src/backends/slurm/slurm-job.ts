import { writeFileSync } from 'node:fs';
import { type BackendChange, bareOutcome, type Launch } from '@intertie/core';
import type { Outcome } from '@intertie/protocol';
import type { AttemptDir } from '../task/attempt-dir.ts';
import type { Workspace } from '../task/workspace.ts';
import type { Submission } from './commands.ts';
import type { OwnJob } from './listings.ts';
import { finalEnding, hasEnded, isHopeless, ownEnding } from './states.ts';

export interface JobContext {
  workspace: Workspace;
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
  spansNodes = false;
  committed = false;
  forgotten = false;
  #placed = false;
  #stopping = false;
  /** An earlier gateway sent it, or was just about to. */
  #inherited = false;
  #missingSinceMs: number | undefined;
  /** A shared file system may show the last records late, so an end that leaves none must be seen twice. */
  #seemedOver = false;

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

  /** After a restart. A job that still waits keeps its place in Slurm's queue. */
  resume(): void {
    this.stage = 'sent';
    this.#inherited = true;
    this.#stopping = this.dir.stopped() !== undefined;
    const waits = this.dir.has('submitted') && !this.dir.has('claim');
    if (waits && !this.launch.guest) this.place();
    if (waits) this.look();
    else this.withdraw();
  }

  place(): void {
    if (this.#placed) return;
    this.#placed = true;
    this.context.tell({ kind: 'placed', key: this.launch.key });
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
    if (submission.kind === 'refused') this.fail(`Slurm refused it: ${submission.reason}`);
    else if (submission.kind === 'not-now' && this.launch.guest) this.withdraw();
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
    this.withdraw();
    if (this.stage !== 'started') return;
    this.#stopping = true;
    // Its node's clock is not ours, so no runtime can be given.
    if (!this.dir.exit()) this.dir.markStopped('cancelled', '', 0);
    this.#cancel();
  }

  /** Reads its directory for news. */
  look(): void {
    if (this.isWaiting && this.stage !== 'unsent') {
      if (this.dir.hasStarted()) this.#start();
      else if (this.launch.guest && this.dir.has('holding')) this.place();
    }
    const ending = this.stage === 'started' && this.dir.has('over') && ownEnding(this.launch, this.dir);
    if (ending) this.#finish(ending);
  }

  checkPatience(): void {
    if (this.#placed || this.context.nowMs() < this.placeByMs) return;
    this.look();
    if (!this.#placed) this.withdraw();
  }

  /** With what Slurm has just listed under its name, if anything. */
  review(listed: OwnJob | undefined): void {
    if (this.stage !== 'sent' && this.stage !== 'started') return;
    this.id = listed?.id ?? this.id;
    this.#missingSinceMs = listed ? undefined : (this.#missingSinceMs ?? this.context.nowMs());
    // With very many jobs, a look at each on every round would burden the file system.
    const isAsExpected = listed?.state === (this.stage === 'started' ? 'RUNNING' : 'PENDING');
    if (!isAsExpected) this.look();
    if (!listed) this.#reviewUnlisted();
    else if (hasEnded(listed.state)) this.#reviewEnded(listed.state);
    else if (listed.state === 'PENDING' && isHopeless(listed.reason))
      this.fail(`Slurm would never start it (${listed.reason})`);
    else if (this.#stopping) this.#cancel();
  }

  #reviewUnlisted(): void {
    const missingMs = this.context.nowMs() - (this.#missingSinceMs ?? 0);
    if (missingMs < this.context.patienceMs && !this.dir.has('over')) return;
    // Only a crash excuses it. Otherwise it counts as a failure, or a job that never shows would be tried without end.
    if (this.#inherited && this.id === undefined) this.withdraw();
    else this.fail('Slurm does not list its job');
    this.#settle(undefined);
  }

  #reviewEnded(state: string): void {
    const certain = this.#seemedOver || this.#stopping || this.dir.has('over');
    this.#seemedOver = true;
    if (!certain) return;
    if (this.launch.guest) this.withdraw();
    else this.fail(`its Slurm job ended as ${state} before it began. Can the nodes see the spool?`);
    this.#settle(state);
  }

  #settle(state: string | undefined): void {
    if (this.stage !== 'started') return;
    if (state === undefined) this.#cancel();
    this.#finish(finalEnding(this.launch, this.dir, state));
  }

  #giveUp(change: BackendChange): void {
    if (!this.isWaiting) return;
    if (!this.dir.forbidStart()) {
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
