import type { Blob, Trace } from '@intertie/protocol';
import type { TravelRules } from '../rules/travel-rules.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { CopyLogs } from '../submission/submission.ts';

/** A copy that has ended. Its trace, exit code and outputs are the host's word, and the rest is our own. */
export interface FinishedCopy {
  trace: Trace;
  exitCode: number;
  /** The content of each of its outputs `files/HASH`, as the gateway has verified it. */
  outputs: Blob[];
  snapshot: Snapshot;
  rules: TravelRules;
  logs: CopyLogs;
  /** The job's environment, which says where its temporary files and caches are. */
  env: Record<string, string>;
  /** It was offered only to hosts with home's kind of CPU. */
  isOnHomeCpu: boolean;
}
