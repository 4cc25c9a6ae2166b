export interface TaskLimits {
  timeMs?: number;
  memoryBytes: number;
  diskBytes: number;
  processes: number;
}

/** Both are safe to repeat. `run` adopts an attempt that has started already. */
export type ToRunner = { kind: 'run'; root: string; limits: TaskLimits } | { kind: 'cancel'; root: string };

/** `over` means that none of its processes is left. */
export interface FromRunner {
  kind: 'started' | 'over';
  root: string;
}
