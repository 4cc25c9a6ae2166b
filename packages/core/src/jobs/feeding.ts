import type { JobId } from '../context/numbering.ts';

/** Names an earlier module or job whose outputs are to become a job's inputs. */
export interface Feed {
  /** Absent for a job that was named with --from-job. */
  module?: string;
  /** If true, each task gets only the outputs of the task with the same index. */
  paired: boolean;
  /** The jobs that made the outputs: one, or more after reruns. A module's are empty until the modular job is submitted. */
  jobs: JobId[];
}

/** These failures end a job at its origin, so they are not among the causes that the protocol carries. */
export const FEED_ADVICE = {
  'input-clash':
    'Two different files would be its input under one path. Give them different names, keep one back with --out, or name only the files that it needs with --in.',
  'inputs-too-large':
    'The jobs or modules before it made more than it can be given. Keep some back with --out, or pack them with tar.',
  'input-stale':
    'An input may be older than what an earlier job wrote. Once that job has ended, fetch it, keep the copy that you want, and submit this one again without --after.',
  'input-missing':
    'An input was not there at submission, and no earlier job wrote it. Check --in, and the --out of those jobs.',
  'outputs-unavailable':
    'A job that it names with --from-job lacks some of its results. Rerun that job, and then this one.',
  'feeding-failed':
    "The gateway could not pass on the earlier outputs. Tell the site's administrator, and then rerun.",
} as const;

export interface FeedFailure {
  cause: keyof typeof FEED_ADVICE;
  detail: string;
}

export function feedsOf({ after, pairedWith }: Record<'after' | 'pairedWith', readonly string[]>): Feed[] {
  return [
    ...after.map((module) => ({ module, paired: false, jobs: [] })),
    ...pairedWith.map((module) => ({ module, paired: true, jobs: [] })),
  ];
}

/** How a job named its inputs. In `patterns` and `absent`, placeholders are filled in for each task. */
export interface InputNames {
  /** The patterns of --in. Earlier outputs that match become inputs, whether or not a copy was uploaded. */
  patterns: string[];
  /** The `patterns` that matched nothing at submission, so an earlier job has to write them. */
  absent: string[];
  /** The patterns of --each. */
  each: string[];
  /** For each input that was read through a symbolic link, its own path and the path of the real file. */
  links: [path: string, real: string][];
}

export interface InputRefresh extends InputNames {
  /** While this is true, no task is placed: the earlier outputs must first replace the older copies. */
  isDue: boolean;
  /** When the copies were uploaded, if that was for an earlier run of the job. */
  sentAt?: number;
}
