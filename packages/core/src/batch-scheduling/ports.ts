// What a batch back end needs from outside the core. A call that takes `done` returns at once, and calls it later.
import type { AttemptKey, Cause, FileSet, Outcome } from '@intertie/protocol';
import type { Launch } from '../backend/backend.ts';
import type { EndRecords } from './endings.ts';
import type { JobReason, Listings } from './listings.ts';
import type { Queue } from './settings.ts';

export type BatchLog = Record<'warn' | 'error', (fields: object, message: string) => void>;

/** `stop` and `kill` are signals to the job's wrapper, which ends the task with or without its grace period. */
export type CancelRequest = 'cancel' | 'stop' | 'kill';

export interface BatchCluster {
  /** The batch system's latest answer. */
  readonly listings: Listings;
  /** Set while the batch system does not answer. */
  readonly problem: string | undefined;
  /** Updates `listings` and `problem`. */
  list(done: () => void): void;
  cancel(ids: string[], request: CancelRequest, done: () => void): void;
  /** Returns a function that clears the timer. */
  setTimer(delayMs: number, action: () => void): () => void;
}

/** The directories of all attempts, on a file system that the gateway shares with the nodes. */
export interface BatchSpool {
  add(launch: Launch): JobHandle;
  /** Removes an attempt's files, now or as soon as it has ended. */
  remove(key: AttemptKey): void;
  /** Removes the unwanted attempts that never started, and returns those that may have. */
  removeStrays(wanted: AttemptKey[]): AttemptKey[];
  /** Calls back several times a second, with those of `jobs` that have written a new record. */
  watch(jobs: ReadonlyMap<AttemptKey, unknown>, onNews: (keys: AttemptKey[]) => void): void;
}

export interface Submission {
  queue: Queue;
  spansNodes: boolean;
  /** The job's time limit, which is a little above its task's. */
  jobLimitMs: number | undefined;
  /** How long a guest's placeholder waits to be prepared. */
  holdMs: number;
  excludedNodes: string[];
}

/** `sent` has no id if the reply was lost, and the job may or may not be queued. Other answers mean that it is not. */
export type SubmitAnswer =
  | { kind: 'sent'; id?: string }
  | { kind: 'not-now' | 'refused'; reason: JobReason }
  | { kind: 'failed'; error: unknown };

/** An attempt's directory, in which its job leaves records. A method throws if the spool cannot say just now. */
interface JobRecords {
  /** `holding` means that a guest's placeholder runs, and `over` that the wrapper has finished. */
  has(record: 'submitted' | 'claim' | 'holding' | 'over'): boolean;
  hasStarted(): boolean;
  /** Whether the command itself has begun. */
  isReady(): boolean;
  exit(): object | undefined;
  stopped(): object | undefined;
}

/** What can be done with one attempt. `readEnding` and `forbidStart` may throw, as the methods of `dir` may. */
export interface JobHandle {
  readonly dir: JobRecords;
  readEnding(): EndRecords;
  /** Races the job's wrapper for the claim. True means that the task has not started, and never will. */
  forbidStart(): boolean;
  markStopped(cause: Cause, detail: string): void;
  /** The trees that the task mounts, and that the site has yet to fetch or build. */
  unbuiltTrees(): FileSet[];
  createDir(done: (error?: unknown) => void): void;
  /** Writes the task's files and scripts, which lets a placeholder start it. */
  prepare(spansNodes: boolean, done: (error?: unknown) => void): void;
  /** Writes the record `submitted`, and only then submits the job. */
  submit(submission: Submission, done: (answer: SubmitAnswer) => void): void;
  /** Feeds the running task its stdin, and calls `kill` if it fills the disk. */
  watch(isRecovered: boolean, kill: (cause: Cause, detail: string) => void): void;
  collect(ending: Outcome, done: (outcome: Outcome) => void): void;
  /** Logs a fault of the site's own, and returns the outcome that the task's owner is given for it. */
  faultOutcome(cause: Cause, error: unknown): Outcome;
  end(): void;
}
