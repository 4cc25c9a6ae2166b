import type { AttemptId, Outcome, SiteId } from '@intertie/protocol';
import type { TaskPage } from '../context/effects.ts';
import type { JobId } from '../context/numbering.ts';
import type { Decision } from './decision.ts';

export type FinalState = 'succeeded' | 'failed' | 'cancelled' | 'lost';
export type TaskState = 'waiting' | 'running' | FinalState;

export type Phase =
  /** Waiting in the home back end. */
  | 'queued'
  /** A host is asked to reserve a place. It may not start the task. */
  | 'offered'
  /** The host has a place, and the task is being withdrawn at home. */
  | 'reserved'
  /** The host may start it. */
  | 'committed'
  | 'running'
  /** Its host fell silent. It holds the task no longer, but its result can still win. */
  | 'abandoned';

export interface Attempt {
  id: AttemptId;
  site: SiteId;
  phase: Phase;
  decision: Decision;
  startedAt?: number;
  /** Under --at-most-once: the `incarnationOf` the host that reserved it. */
  reservedBy?: string;
}

/** An attempt that ran or may have. Those declined or withdrawn unstarted leave no trace. */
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
  /** Sites that it should not go back to while another could take it. */
  avoid: SiteId[];
  /** The host whose failure is being checked elsewhere before the user is blamed. */
  suspect?: SiteId;
  /** Under --at-most-once: it is from a backup or a snapshot, so it may have had attempts that we do not know of. */
  restored?: boolean;
  /** Under --verify: it had succeeded, on the word of a site that was then caught. */
  reopened?: boolean;
}

export interface ClosedTask {
  job: JobId;
  index: number;
  state: FinalState;
  history: PastAttempt[];
  /** The serial of the attempt whose outcome counted. Absent if it was cancelled while waiting. */
  decidedBy?: number;
}

export function isActive(attempt: Attempt): boolean {
  return attempt.phase !== 'abandoned';
}

/** Whether we have let it start. A back end says for itself when a queued task does. */
export function mayHaveStarted({ phase }: Attempt): boolean {
  return phase === 'committed' || phase === 'running' || phase === 'abandoned';
}

export function runningAttempt(task: OpenTask): Attempt | undefined {
  return task.attempts.find((attempt) => attempt.phase === 'running');
}

export function decidingAttempt(task: ClosedTask): PastAttempt | undefined {
  return task.history.find((attempt) => attempt.id.serial === task.decidedBy);
}

/** The attempts that succeeded, one for each site. An open task has any only while it is being verified. */
export function votesOf({ history }: Pick<OpenTask, 'history'>): PastAttempt[] {
  const completed = history.filter(({ outcome }) => outcome.cause === 'completed');
  return completed.filter(({ site }, at) => completed.findIndex((earlier) => earlier.site === site) === at);
}

/** For a store that is kept in memory. */
export function pageOf(tasks: Iterable<ClosedTask>, { job, fromIndex, limit }: TaskPage): ClosedTask[] {
  const wanted = [...tasks].filter((task) => task.job === job && task.index >= fromIndex);
  return wanted.sort((a, b) => a.index - b.index).slice(0, limit);
}
