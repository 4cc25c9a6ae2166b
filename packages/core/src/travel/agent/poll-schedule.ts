import { clamp } from 'es-toolkit';

/** The gaps after a change begin at this, and double. Slurm often needs a moment to draw its conclusions. */
const FIRST_GAP_MS = 1_000;
const URGENT_GAP_MS = 250;
const QUIET_GAP_MS = 10_000;
/** A cluster may have hundreds of agents, so the gap grows further, to this share of the time since the last change. */
const SHARE_OF_QUIET = 0.1;
/** A job that is put off needs a listing for each renewal of its start time. */
const LONGEST_GAP_MS = { withCopies: 30_000, without: 120_000 };

/** Decides when to list Slurm's queue: soon after a change, and ever more seldom while nothing changes. */
export class PollSchedule {
  /** When the listing that is under way, or else the last one, was asked for. */
  askedAtMs = Number.NEGATIVE_INFINITY;
  /** When a job or a copy last changed. */
  changedAtMs = 0;
  #isListing = false;
  #answeredAtMs = Number.NEGATIVE_INFINITY;
  #gapMs = FIRST_GAP_MS;
  #nextGapMs = QUIET_GAP_MS;

  /** Something has happened that the queue will show. */
  expectChange(): void {
    this.#gapMs = Math.min(this.#gapMs, FIRST_GAP_MS);
    this.#nextGapMs = FIRST_GAP_MS;
  }

  /** The agent has to act, and needs a fresh listing first. */
  hurry(): void {
    this.#gapMs = URGENT_GAP_MS;
  }

  /** Another routine call to Slurm takes the place of a listing. */
  skipOne(): void {
    if (this.#gapMs >= QUIET_GAP_MS) this.#gapMs = 2 * QUIET_GAP_MS;
  }

  /** If this returns true, the caller must list the queue, and then call `onAnswer`. */
  startIfDue(nowMs: number, hasCopies: boolean): boolean {
    const longestMs = hasCopies ? LONGEST_GAP_MS.withCopies : LONGEST_GAP_MS.without;
    const gapMs =
      this.#gapMs < QUIET_GAP_MS
        ? this.#gapMs
        : clamp(SHARE_OF_QUIET * (nowMs - this.changedAtMs), this.#gapMs, longestMs);
    if (this.#isListing || nowMs < this.#answeredAtMs + gapMs) return false;
    this.#isListing = true;
    this.askedAtMs = nowMs;
    this.#gapMs = this.#nextGapMs;
    this.#nextGapMs = Math.min(QUIET_GAP_MS, 2 * this.#nextGapMs);
    return true;
  }

  onAnswer(nowMs: number): void {
    this.#isListing = false;
    this.#answeredAtMs = nowMs;
  }
}
