import type { JobId } from '../context/numbering.ts';

/** Outputs of an earlier module that are to become inputs. */
export interface Feed {
  module: string;
  /** Each task gets only those of the task with its own index. */
  paired: boolean;
  /** The jobs whose successful tasks made them: one, and more after reruns. Empty until it is submitted. */
  jobs: JobId[];
}

/** These end a job at its origin, so no peer ever hears of them. */
export const FEED_ADVICE = {
  'input-clash':
    'Two different files would be its input under one path. Give them different names, or keep one back with --out.',
  'inputs-too-large':
    'The jobs or modules before it made more than it can be given. Keep some back with --out, or pack them with tar.',
  'input-stale':
    'An input may be older than what an earlier job wrote. Once that job has ended, fetch it, keep the copy that you want, and submit this one again without --after.',
  'input-missing':
    'An input was not there at submission, and no earlier job wrote it. Check --in, and the --out of those jobs.',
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

/** How a job named its inputs. In `patterns` and `absent`, "{index}" and "{}" are filled in for each task. */
export interface InputNames {
  /** Those of --in. Earlier outputs that match become inputs, whether or not the job was sent a copy. */
  patterns: string[];
  /** Those of `patterns` that matched nothing, and that an earlier job therefore has to write. */
  absent: string[];
  /** Those of --each. */
  each: string[];
  /** For each input that was read through a symbolic link, its path and that of the file itself. */
  links: [path: string, real: string][];
}

export interface InputRefresh extends InputNames {
  /** No task is placed until the earlier outputs have taken the place of the older copies. */
  isDue: boolean;
  /** When the copies were sent, if that was for an earlier run of the job. */
  sentAt?: number;
}
