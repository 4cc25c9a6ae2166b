import type { AttemptId, Outcome, SiteId } from '@intertie/protocol';
import type { TaskPage } from '../context/effects.ts';
import type { JobId } from '../context/numbering.ts';
import type { Decision } from './decision.ts';

export type FinalState = 'succeeded' | 'failed' | 'cancelled' | 'lost';

export type Phase =
  /** The task waits in the home back end. */
  | 'queued'
  /** A host is asked to reserve a place. It may not start the task. */
  | 'offered'
  /** The host has a place, and the task is being withdrawn at home. */
  | 'reserved'
  /** The host may start the task. */
  | 'committed'
  | 'running'
  /** The host's lease expired. The task may be placed again, but a late result can still be accepted. */
  | 'abandoned';

export interface Attempt {
  id: AttemptId;
  site: SiteId;
  phase: Phase;
  decision: Decision;
  startedAt?: number;
  /** Under --at-most-once, this identifies the run of the host's gateway that reserved the attempt. */
  reservedBy?: string;
}

/** An attempt that ran, or may have run. An attempt that was declined or withdrawn before its start is not kept. */
export interface PastAttempt extends Omit<Attempt, 'phase'> {
  endedAt: number;
  outcome: Outcome;
}

export interface OpenTask {
  job: JobId;
  index: number;
  attempts: Attempt[];
  history: PastAttempt[];
  retriesUsed: number;
  /** Sites that the task should not return to while another site could take it. */
  avoid: SiteId[];
  /** The host whose failure is being checked elsewhere before the user is blamed. */
  suspect?: SiteId;
  /** Under --at-most-once: the task is from a backup or a snapshot, so it may have had attempts unknown to us. */
  restored?: boolean;
  /** Under --verify: the task had succeeded, but only on the result of a site that was later outvoted. */
  reopened?: boolean;
}

export interface ClosedTask {
  job: JobId;
  index: number;
  state: FinalState;
  history: PastAttempt[];
  /** The serial of the attempt whose outcome counted. Absent if the task was cancelled while waiting. */
  decidedBy?: number;
}

export function isActive(attempt: Attempt): boolean {
  return attempt.phase !== 'abandoned';
}

/** Whether we have allowed the attempt to start. For a queued attempt, the home back end reports the start. */
export function mayHaveStarted({ phase }: Attempt): boolean {
  return phase === 'committed' || phase === 'running' || phase === 'abandoned';
}

export function runningAttempt(task: OpenTask): Attempt | undefined {
  return task.attempts.find((attempt) => attempt.phase === 'running');
}

export function decidingAttempt(task: ClosedTask): PastAttempt | undefined {
  return task.history.find((attempt) => attempt.id.serial === task.decidedBy);
}

/** The successful attempts, one for each site. An open task has some only while it is being verified. */
export function votesOf({ history }: Pick<OpenTask, 'history'>): PastAttempt[] {
  const completed = history.filter(({ outcome }) => outcome.cause === 'completed');
  return completed.filter(({ site }, at) => completed.findIndex((earlier) => earlier.site === site) === at);
}

/** Answers `read-tasks` for a store that is kept in memory. */
export function pageOf(tasks: Iterable<ClosedTask>, { job, fromIndex, limit }: TaskPage): ClosedTask[] {
  const wanted = [...tasks].filter((task) => task.job === job && task.index >= fromIndex);
  return wanted.sort((a, b) => a.index - b.index).slice(0, limit);
}
