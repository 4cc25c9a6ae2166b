const QUIET_GAP_MS = 10_000;
/** The gaps after a change begin at this, and double. Slurm often needs a moment to draw its conclusions. */
const FIRST_GAP_MS = 1_000;
const URGENT_GAP_MS = 250;

/** Decides when to list Slurm's queue: soon after a change, and otherwise once in ten seconds. */
export class PollSchedule {
  /** When the listing that is under way, or else the last one, was asked for. */
  askedAtMs = Number.NEGATIVE_INFINITY;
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
  startIfDue(nowMs: number): boolean {
    if (this.#isListing || nowMs < this.#answeredAtMs + this.#gapMs) return false;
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
