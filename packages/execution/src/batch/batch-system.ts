import type { Launch, Listings, Queue, Submission, SubmitAnswer } from '@intertie/core';
import type { AttemptDir } from '../spool/attempt-dir.ts';

export interface JobRequest extends Submission {
  launch: Launch;
  /** The task's real owner, such as "ada@physics". */
  owner: string;
  /** The attempt's directory, in which the job runs. */
  dir: string;
  /** POSIX shell with no directives, and none of a user's text. */
  script: string;
}

/** Shell for a task whose ranks run on several nodes. */
export interface RankShell {
  /** Runs the attempt's `rank` script once for each rank, and sets `code`. */
  start: string;
  /** In the `rank` script, these expressions give the rank's number and the comma-separated host names. */
  rank: string;
  hosts: string;
  /** The names of the batch system's variables that a rank keeps. */
  keptVariables: string[];
}

/** All that a batch system implements. testing/batch-system-contract.ts holds each of them to this. */
export interface BatchSystem {
  /** The system's name in messages, its section in intertie.toml, and what to do when it does not answer. */
  name: string;
  section: string;
  cure: string;
  /** What sets the system's time limits, worded as the subject of a message, such as "Slurm's partition or QOS". */
  timeLimitSource: string;
  /** Rejects if the batch system does not answer. `own` has only this gateway's jobs, recently ended ones included. */
  list(): Promise<Listings>;
  /** Names the job so that `list` finds it by its key, and never lets it be requeued. Rejects only if nothing was sent. */
  submit(request: JobRequest): Promise<SubmitAnswer>;
  /** Submits the smallest job that there is, in place of any earlier one in that partition. It is not among `own`. */
  submitProbe(queue: Queue, script: string): Promise<SubmitAnswer>;
  /** Cancels the jobs, or only signals their scripts and ranks. A failure is silent: the promise never rejects. */
  cancel(ids: string[], signal?: string): Promise<void>;
  /** Shell that gives a running job's nodes, and the indices of its GPUs with commas. */
  nodeList: string;
  gpuList: string;
  /** Throws if the task may not span nodes. */
  rankShell(launch: Launch, dir: AttemptDir): RankShell;
}
