import { type Evidence, NO_EVIDENCE, scaled, sum } from '../reputation/evidence.ts';
import { decayFactor, HOUR_MS } from '../util/time.ts';
import { BoundedMap } from './bounded-map.ts';
import { FailureStreak, type NodeFailure } from './failure-streak.ts';

const HALF_LIFE_MS = 6 * HOUR_MS;
/** A site's own node starts as if it had this many successes. */
const PRIOR_SUCCESSES = 4;
const MAX_OWNERS = 64;

export class NodeRecord {
  #evidence = NO_EVIDENCE;
  #evidenceAtMs = 0;
  #succeededAtMs = -Infinity;
  /** Failures that were the node's fault. They pause it for all users. */
  #faults: FailureStreak;
  /** Failures that may be a user's own error. They pause the node only for that user. */
  readonly #byOwner = new BoundedMap<FailureStreak>(MAX_OWNERS);

  constructor(private readonly firstPauseMs: number) {
    this.#faults = new FailureStreak(firstPauseMs);
  }

  get faults(): FailureStreak {
    return this.#faults;
  }

  get isClean(): boolean {
    return this.#faults.failures.length === 0 && this.#byOwner.size === 0;
  }

  streakOf(owner: string): FailureStreak | undefined {
    return this.#byOwner.get(owner);
  }

  evidence(nowMs: number): Evidence {
    return scaled(this.#evidence, weightAfter(nowMs - this.#evidenceAtMs));
  }

  /** The chance that a correct task succeeds on the node. */
  rating(nowMs: number): number {
    const { successes, failures } = this.evidence(nowMs);
    return 1 - failures / (successes + failures + PRIOR_SUCCESSES);
  }

  succeed(owner: string, nowMs: number): void {
    this.#add({ successes: 1, failures: 0 }, nowMs);
    this.#succeededAtMs = nowMs;
    this.#faults = new FailureStreak(this.firstPauseMs);
    this.#byOwner.delete(owner);
  }

  suspect(failure: NodeFailure): void {
    const streak = this.#byOwner.get(failure.owner) ?? new FailureStreak(this.firstPauseMs);
    streak.add(failure, failure.atMs);
    this.#byOwner.set(failure.owner, streak);
    // A node that is being probed is paused again at once, without waiting for another node's second opinion.
    if (this.#faults.isLong) this.#faults.add(failure, failure.atMs);
  }

  blame(failure: NodeFailure, nowMs: number): void {
    if (failure.counted) return;
    failure.counted = true;
    this.#add({ successes: 0, failures: weightAfter(nowMs - failure.atMs) }, nowMs);
    if (failure.atMs >= this.#succeededAtMs) this.#faults.add(failure, nowMs);
  }

  clearFailure(failure: NodeFailure, nowMs: number): void {
    if (failure.counted) this.#add({ successes: 0, failures: -weightAfter(nowMs - failure.atMs) }, nowMs);
    failure.counted = false;
    this.#faults.remove(failure);
    const streak = this.#byOwner.get(failure.owner);
    streak?.remove(failure);
    if (streak?.failures.length === 0) this.#byOwner.delete(failure.owner);
  }

  #add(added: Evidence, nowMs: number): void {
    const { successes, failures } = sum(this.evidence(nowMs), added);
    this.#evidence = { successes, failures: Math.max(0, failures) };
    this.#evidenceAtMs = nowMs;
  }
}

function weightAfter(ageMs: number): number {
  return decayFactor(Math.max(0, ageMs), HALF_LIFE_MS);
}
