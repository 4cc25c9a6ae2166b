// Where claims and deliveries lie in the user's state. docs/implementers/delivery.md describes each file.
import { join } from 'node:path';
import type { TravelState } from '../state/travel-state.ts';

/** A Slurm job, or one task of an array, and the submission that it came from. */
export interface TaskPlace {
  state: TravelState;
  submissionId: string;
  /** Such as "123" or "123_4". */
  taskId: string;
}

/** What a claim that the job has won points to. One that the agent has won points to its delivery. */
export const CLAIMED_BY_JOB = 'job';

/** Holds a symbolic link TASK.RESTART_COUNT for each claim. */
export function claimsDir(state: TravelState, submissionId: string): string {
  return join(state.submissionDir(submissionId), 'claims');
}

/** Holds a directory TASK.RESTART_COUNT.RANDOM for each offer. */
export function deliveriesDir(state: TravelState, submissionId: string): string {
  return join(state.submissionDir(submissionId), 'deliveries');
}

export function lockDir(state: TravelState): string {
  return join(state.userDir, 'lock');
}

export function replacedDir(state: TravelState): string {
  return join(state.userDir, 'replaced');
}

/** A symbolic link that exists while any job of the user's may be running. Its own time says since when. */
export function busyLink(state: TravelState): string {
  return join(state.clusterDir, 'busy');
}
