import type { HomeReason } from '../reasons/home-reason.ts';

/** One run of a copy at a partner. */
export interface CopyReport {
  /** The id of the gateway's job. */
  job: string;
  /** The partner that it went to. The gateway believes only its own records of that. */
  site?: string;
  /** Absent while its fate is open. */
  fate?: { kind: 'delivered' } | { kind: 'dropped'; reason: HomeReason };
  /** What it was sent: the top of each mounted tree, or the few things directly in it. */
  sent: { path: string; files: number; bytes: number }[];
}

/** How much sooner a job that travelled has ended than Slurm had planned. */
export interface Saving {
  savedMs?: number;
  /** Slurm had no plan, so this takes the job to have started at home when it was last seen to wait. */
  isLowerBound?: boolean;
}

/** What an agent tells its gateway of one Slurm job, or of some tasks of an array that have fared alike. */
export interface TravelReport extends Saving {
  slurmId: string;
  /** Ranges of [first, last]. Absent for a job that is no array. */
  tasks?: [number, number][];
  name: string;
  submittedAt: number;
  state: 'waiting' | 'copying' | 'delivering' | 'travelled' | 'home' | 'cancelled';
  /** Why it ran at home, or why no copy of it runs just now. */
  reason?: HomeReason;
  copies: CopyReport[];
}
