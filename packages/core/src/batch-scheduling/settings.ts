import type { Launch } from '../backend/backend.ts';

/** Where a job is submitted and charged. `partition` may be a list with commas, and is absent for the default one. */
export interface Queue {
  partition?: string;
  account?: string;
  qos?: string;
}

/** The site's own users and its guests may be sent to different partitions. */
export type Audience = 'own' | 'guests';

export interface BatchSettings {
  /** The batch system's name in messages, such as "Slurm". */
  name: string;
  pollMs: number;
  /** How long to wait for a guest's job to start, or for a submitted job to be listed. */
  patienceMs: number;
  /** How many of the site's own tasks may wait in the batch system's queue. */
  window: number;
  platform: string;
  guestsSpanNodes: boolean;
  /** How long a task may take to end after its SIGTERM. */
  graceMs: number;
  /** Every queue that `queueOf` can return. */
  queues: Record<Audience, Queue[]>;
  queueOf(launch: Launch): Queue;
  formatDuration(ms: number): string;
}
