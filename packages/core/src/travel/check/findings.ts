import type { HomeReason } from '../reasons/home-reason.ts';
import type { Lessons } from '../snapshot/snapshot.ts';
import type { CopyVerdict } from './verdict.ts';

/**
 * The kinds of fault, the most useful to a user first, and whether another copy may escape them. A cause comes before
 * what it can lead to: a program that misses a file may download it, or fail.
 */
const MAY_RETRY = {
  'bad-trace': false,
  scheduler: false,
  'shared-file': false,
  withheld: false,
  unsent: true,
  'side-effect': false,
  'other-system': false,
  write: false,
  compiled: true,
  changed: true,
  failed: false,
};
export type Fault = keyof typeof MAY_RETRY;
const FAULTS = Object.keys(MAY_RETRY);

/** What one check has found so far. It goes on after a fault, so that the next copy lacks nothing that this one did. */
export class Findings {
  readonly used = new Set<string>();
  readonly missed = new Set<string>();
  compiles = false;
  #worst?: { fault: Fault; reason: HomeReason };

  add(fault: Fault, reason: HomeReason): void {
    if (!this.#worst || FAULTS.indexOf(fault) < FAULTS.indexOf(this.#worst.fault))
      this.#worst = { fault, reason };
  }

  get lessons(): Lessons {
    return { used: [...this.used], missed: [...this.missed], compiles: this.compiles };
  }

  /** Undefined if nothing is wrong. */
  get dropped(): CopyVerdict | undefined {
    if (!this.#worst) return undefined;
    const { fault, reason } = this.#worst;
    return { kind: 'dropped', reason, mayRetry: MAY_RETRY[fault], lessons: this.lessons };
  }
}
