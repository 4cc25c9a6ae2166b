import type { Cause } from '@intertie/protocol';
import { QUICK_FAILURE_MS } from '../jobs/verdict.ts';

/** This many failures in a row pause a node. */
const FAILURES_TO_PAUSE = 3;
const MAX_FAILURES_KEPT = 32;
const MAX_PAUSE_MS = 1_800_000;

export interface NodeFailure {
  node: string;
  owner: string;
  cause: Cause;
  atMs: number;
  /** The failure has been counted in the node's rating. */
  counted: boolean;
}

/** A node's failures since its last success. Enough of them pause the node, and each failed probe doubles the pause. */
export class FailureStreak {
  #failures: NodeFailure[] = [];
  #pauses = 0;
  #pause: { untilMs: number; after: NodeFailure } | undefined;
  #probeUntilMs = -Infinity;

  constructor(private readonly firstPauseMs: number) {}

  get failures(): readonly NodeFailure[] {
    return this.#failures;
  }

  get isLong(): boolean {
    return this.#failures.length >= FAILURES_TO_PAUSE;
  }

  get pausedUntilMs(): number {
    return this.isLong && this.#pause ? this.#pause.untilMs : -Infinity;
  }

  /** The node gets no task until this time. After a pause it gets one task at a time, as a probe. */
  get heldUntilMs(): number {
    return Math.max(this.pausedUntilMs, this.#probeUntilMs);
  }

  add(failure: NodeFailure, nowMs: number): void {
    if (this.#failures.includes(failure)) return;
    this.#failures = [...this.#failures, failure].slice(-MAX_FAILURES_KEPT);
    // Tasks that failed together cause only one pause.
    if (!this.isLong || failure.atMs < (this.#pause?.untilMs ?? failure.atMs)) return;
    const forMs = Math.min(MAX_PAUSE_MS, this.firstPauseMs * 2 ** this.#pauses++);
    this.#pause = { untilMs: nowMs + forMs, after: failure };
  }

  /** Removes a failure that turned out not to be the node's fault. */
  remove(failure: NodeFailure): void {
    this.#failures = this.#failures.filter((other) => other !== failure);
    if (!this.#pause || (this.isLong && this.#pause.after !== failure)) return;
    this.#pause = undefined;
    this.#pauses--;
  }

  onStart(nowMs: number): void {
    if (this.isLong) this.#probeUntilMs = nowMs + QUICK_FAILURE_MS;
  }

  onEnd(): void {
    this.#probeUntilMs = -Infinity;
  }
}
