import type { IndexRange } from '../../jobs/index-set.ts';

/** One line of Slurm's queue: a job, a task of an array, or the tasks that an array has yet to split off. */
export interface QueueEntry {
  /** For an array, the id that sbatch printed. */
  slurmId: string;
  /** Absent for a job that is no array. */
  tasks?: IndexRange[];
  /** The N of an array's %N. Slurm lists it only for the tasks that have not been split off. */
  throttle?: number;
  name: string;
  workDir: string;
  /** Slurm's own word, such as "PENDING" or "CANCELLED". */
  state: string;
  /**
   * - unexamined: Slurm has yet to decide whether it may start.
   * - blocked: by a hold, a dependency or a limit.
   * - deferred: until a start time.
   * - waiting: it lacks only resources, or its turn under the array's %N.
   */
  phase: 'unexamined' | 'blocked' | 'deferred' | 'waiting' | 'running' | 'ended';
  reason: string;
  restartCount: number;
  cpus: number;
  timeLimitMs?: number;
  /** How long it has run. */
  ranMs: number;
  /** When it started, or when Slurm plans that it will. This time and the next are by the controller's clock. */
  startsAt?: number;
  /** From when it may start. */
  eligibleAt?: number;
  /** Differs once the user has changed what the job asks for. */
  request: string;
}

export function hasYetToStart(entry: QueueEntry | undefined): boolean {
  return entry !== undefined && entry.phase !== 'running' && entry.phase !== 'ended';
}
