import type { HomeReason } from '../reasons/home-reason.ts';

/** What `intertie sbatch` records of one call. */
export interface SlurmSubmission {
  /** Chosen at random before Slurm is called, so that the job's wrapper can name it. */
  id: string;
  slurmId: string;
  /** The job's name. */
  name: string;
  submittedAt: number;
  /** Equal for submissions of the same script, so that what one of them teaches serves the next. */
  scriptKey: string;
  /** Set if it was submitted as it is, with no wrapper. */
  keptHome?: HomeReason;
}

/** What a wrapped job was given, as it was at submission. */
export interface SubmissionInputs {
  script: Uint8Array;
  arguments: string[];
  /** What the job is told of its name. A script on stdin has none unless it is given one, though Slurm lists "sbatch". */
  name?: string;
  /** The options of sbatch by their long names, from directives, variables and the command line. A flag has "". */
  options: Record<string, string>;
  /** The environment of sbatch. It holds the user's secrets, and only `describeCopy` says which part may leave. */
  env: Record<string, string>;
  umask: number;
  niceness: number;
  /** The soft limits that Slurm may pass on, by the names of prlimit(1), such as "stack". */
  limits: Record<string, string>;
  /** Where sbatch was called. */
  submitDir: string;
  submitHost: string;
}

/** A Slurm job that is no array, or one task of an array, as the controller describes it. */
export interface SlurmTask {
  /** Such as "123" or "123_4". */
  id: string;
  restartCount: number;
  /** The fields of `scontrol show job`, such as NumCPUs and StdOut. A task of an array has been split off. */
  fields: Record<string, string>;
}

/** Where a copy writes its logs. Each is /dev/null or a real path within its writable mounts. The two may be equal. */
export interface CopyLogs {
  stdout: string;
  stderr: string;
}

/** What `scontrol show config` prints, such as SLURM_VERSION and TaskProlog. */
export type SlurmConfig = Record<string, string>;

/** A task that waits in Slurm, and all that is known of how it would run there. */
export interface WaitingJob {
  inputs: Omit<SubmissionInputs, 'script'>;
  task: SlurmTask;
  config: SlurmConfig;
  /** The node of its partition that has the most CPUs. */
  largestNode: { cpus: number; threadsPerCore: number };
}
