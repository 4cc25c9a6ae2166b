import type { AttemptKey, Cause, Outcome } from '@intertie/protocol';
import type { BackendChange, Launch } from '../backend/backend.ts';
import type { EndRecords } from './endings.ts';
import type { Hindrance, Listings } from './listings.ts';
import type { Queue } from './settings.ts';

export interface Submission {
  launch: Launch;
  queue: Queue;
  spansNodes: boolean;
  /** The job's time limit, which is a little above its task's. */
  limitMs: number | undefined;
  /** How long a guest's placeholder waits to be prepared. */
  holdMs: number;
  excludedNodes: string[];
}

/** `sent` has no id if the reply was lost, and the job may then be queued or not. After the others it certainly is not. */
export type SubmitAnswer = { kind: 'sent'; id?: string } | { kind: 'not-now' | 'refused'; reason: Hindrance };

/** `stop` and `kill` are signals to the job's wrapper, which ends the task with or without its grace period. */
export type CancelRequest = 'cancel' | 'stop' | 'kill';

/** What can be asked of an attempt's directory in the spool, and the answer to each. */
export interface SpoolAnswers {
  /** After a restart. `isQueued` means that the job was submitted and that its claim is free. */
  'read-history': { wasStopped: boolean; isQueued: boolean };
  'read-progress': { isHolding: boolean; hasStarted: boolean; isOver: boolean };
  'read-ending': EndRecords;
  /** Races the job's wrapper for the claim. If we win, the task never starts. */
  'forbid-start': { won: boolean };
  /** Records the cancellation, unless the task has exited. `isReady` means that its command has begun. */
  'mark-cancelled': { isReady: boolean };
}

export type SpoolRequest = keyof SpoolAnswers;
export type SpoolAnswer = { [R in SpoolRequest]: { request: R } & SpoolAnswers[R] }[SpoolRequest];

/** Effects are carried out in order. Their answers may be late, but a spool answers in the order of the requests. */
export type BatchEffect =
  /** With no change, only the capacity is new. */
  | { kind: 'report'; change?: BackendChange }
  | { kind: 'log'; level: 'warn' | 'error'; message: string; fields: object }
  /** Answered by `listed`. */
  | { kind: 'list' }
  /** Answered by `cancelled`. */
  | { kind: 'cancel'; ids: string[]; request: CancelRequest }
  /** Marks the attempt's directory as submitted, and only then submits its job. Answered by `submitted` or `not-submitted`. */
  | { kind: 'submit'; key: AttemptKey; submission: Submission }
  /** An attempt's effects begin with `track` and end with `release`. After that, `remove` deletes its files. */
  | { kind: 'track'; launch: Launch }
  | { kind: 'release' | 'remove'; key: AttemptKey }
  /** Writes the task's files and scripts, which lets a placeholder start it. Answered by `prepared`. */
  | { kind: 'prepare'; key: AttemptKey; spansNodes: boolean }
  /** Answered by `spool-answered` or `spool-failed`. */
  | { kind: 'ask-spool'; key: AttemptKey; request: SpoolRequest }
  /** The task runs, so its stdin is fed and its use of the disk is watched. */
  | { kind: 'watch'; key: AttemptKey; isRecovered: boolean }
  | { kind: 'mark-stopped'; key: AttemptKey; cause: Cause; detail: string }
  /** Both are answered by `collected`. `abandon` is for a task whose records cannot be read. */
  | { kind: 'collect'; key: AttemptKey; ending: Outcome }
  | { kind: 'abandon'; key: AttemptKey; error: Error };

export type JobEvent =
  | { kind: 'commit' | 'withdraw' | 'stop' }
  /** The task is filling the disk. */
  | { kind: 'kill'; cause: Cause; detail: string }
  | { kind: 'prepared'; failure?: Outcome }
  | { kind: 'submitted'; answer: SubmitAnswer }
  | { kind: 'not-submitted'; failure: Outcome }
  | { kind: 'spool-answered'; answer: SpoolAnswer }
  | { kind: 'spool-failed'; request: SpoolRequest; error: Error }
  | { kind: 'collected'; outcome: Outcome };

export type BatchEvent =
  /** The first event, which a `listed` must follow. `strays` are unwanted attempts that may have started. */
  | { kind: 'recover'; live: Launch[]; strays: AttemptKey[] }
  | { kind: 'submit'; launch: Launch }
  | { kind: 'reserve'; launch: Launch; startWithinMs: number }
  | { kind: 'wake' | 'cancelled' }
  /** `listings` is absent if the batch system did not answer. */
  | { kind: 'listed'; listings?: Listings }
  /** Comes several times a second, with the attempts whose jobs have written something new. */
  | { kind: 'notified'; keys: AttemptKey[] }
  | (JobEvent & { key: AttemptKey });
