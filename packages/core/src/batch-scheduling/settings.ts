import type { Launch } from '../backend/backend.ts';

/** Where a job is submitted. A batch system adds its own settings, such as the account that is charged. */
export interface Queue {
  /** A named group of nodes, or a list of them with commas. It is absent for the default one. */
  partition?: string;
}

/** The site's own users and its guests may be sent to different partitions. */
export type Audience = 'own' | 'guests';

export interface BatchSettings {
  /** Messages use these two: the batch system's name, and what sets its time limits. */
  name: string;
  timeLimitSource: string;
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
