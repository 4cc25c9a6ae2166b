import type { Blob, Trace } from '@intertie/protocol';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { CopyLogs } from '../submission/submission.ts';

/** A copy that has ended. Its trace, exit code and outputs are the host's word, and the rest is our own. */
export interface FinishedCopy {
  trace: Trace;
  exitCode: number;
  /** The content of each of its outputs `files/HASH`, as the gateway has verified it. */
  outputs: Blob[];
  snapshot: Snapshot;
  /** The text of the job's script. */
  script: string;
  /** Where our stand-in for srun was mounted. */
  standIns: string[];
  logs: CopyLogs;
  /** The job has --open-mode=append. */
  appendsLogs: boolean;
  /** The job's environment, which says where its temporary files and caches are. */
  env: Record<string, string>;
  umask: number;
  /** It was offered only to hosts with home's kind of CPU. */
  isOnHomeCpu: boolean;
  /** If it ran on home's image: the directories in which the image lacks a name. */
  partialSystemDirs?: string[];
}
