import { QUICK_FAILURE_MS } from '../jobs/verdict.ts';

/** So many failures in a row are no accident. */
const LIMIT = 3;
const MAX_KEPT = 32;
const MAX_PAUSE_MS = 1_800_000;

/** A node's failures since its last success. Enough of them earn it a pause, and each failed probe one twice as long. */
export class FailureStreak<Failure extends { atMs: number }> {
  #failures: Failure[] = [];
  #pauses = 0;
  #pause: { untilMs: number; after: Failure } | undefined;
  #probeUntilMs = -Infinity;

  constructor(private readonly firstPauseMs: number) {}

  get failures(): readonly Failure[] {
    return this.#failures;
  }

  get isLong(): boolean {
    return this.#failures.length >= LIMIT;
  }

  get pausedUntilMs(): number {
    return this.isLong && this.#pause ? this.#pause.untilMs : -Infinity;
  }

  /** After a pause it gets one task at a time. */
  get heldUntilMs(): number {
    return Math.max(this.pausedUntilMs, this.#probeUntilMs);
  }

  add(failure: Failure, nowMs: number): void {
    if (this.#failures.includes(failure)) return;
    this.#failures = [...this.#failures, failure].slice(-MAX_KEPT);
    // Tasks that failed together earn one pause.
    if (!this.isLong || failure.atMs < (this.#pause?.untilMs ?? failure.atMs)) return;
    const forMs = Math.min(MAX_PAUSE_MS, this.firstPauseMs * 2 ** this.#pauses++);
    this.#pause = { untilMs: nowMs + forMs, after: failure };
  }

  /** It was not the node's doing after all. */
  remove(failure: Failure): void {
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
