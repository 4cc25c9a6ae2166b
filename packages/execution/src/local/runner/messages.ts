// What the daemon and its runner say to each other. `root` is an attempt's directory.
import type { StopReason } from '../../spool/attempt-dir.ts';

/** The runner's argument on somebody's desktop: tasks have the lowest priority, and end with the worker. */
export const FOR_WORKER = '--for-worker';

/** How the runner must run one task, and the limits to which it holds the task. */
export interface RunSpec {
  timeLimitMs?: number;
  memoryBytes: number;
  diskBytes: number;
  /** Copies of the task's inputs may take this much besides `diskBytes`. */
  inputBytes: number;
  processes: number;
  /** An isolated task leaves no process behind, so the shell that ran it can run another. */
  isIsolated: boolean;
  /** This is absent for one of the site's own tasks. All guests together may use `lentMemoryBytes`. */
  guest?: { lentMemoryBytes: number; claimsMemory: boolean; treeBytes?: number };
}

/** Both messages are safe to repeat, and may give a reason to stop. `run` adopts an attempt that has started. */
export type ToRunner = { root: string; stop?: StopReason } & (
  | { kind: 'run'; spec: RunSpec }
  | { kind: 'stop' }
);

/** `over` means that none of the task's processes is left. */
export interface FromRunner {
  kind: 'started' | 'over';
  root: string;
}
