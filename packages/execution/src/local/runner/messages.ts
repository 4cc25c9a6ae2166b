import type { Cause } from '@intertie/protocol';

/** The runner's argument on somebody's desktop: tasks have the lowest priority, and end with the worker. */
export const ON_LOAN = '--on-loan';
/** The runner's argument where every task has a sandbox. */
export const SANDBOXED = '--sandboxed';

export interface Stop {
  cause: Cause;
  detail: string;
}

/** What the runner needs in order to hold a guest, with all others, to what the machine lends. */
export interface GuestTerms {
  lentMemoryBytes: number;
  claimsMemory: boolean;
  inputBytes: number;
}

export interface TaskLimits {
  /** Absent for a task of the site's own. */
  guest?: GuestTerms;
  timeMs?: number;
  memoryBytes: number;
  diskBytes: number;
  /** Copies of its inputs may take this much besides. */
  inputBytes?: number;
  processes: number;
}

/** Both are safe to repeat. `run` adopts an attempt that has started already. */
export type ToRunner =
  { kind: 'run'; root: string; limits: TaskLimits } | { kind: 'stop'; root: string; stop: Stop };

/** `over` means that none of its processes is left. */
export interface FromRunner {
  kind: 'started' | 'over';
  root: string;
}
