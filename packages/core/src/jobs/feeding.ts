import type { Feature, FileSet } from '@intertie/protocol';
import type { JobId, TaskInputs } from './job.ts';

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

/** All of a job's inputs, its own among them, or why it can have none. */
export type FeedResult =
  | { kind: 'inputs'; inputs: FileSet | undefined; taskInputs: TaskInputs[]; features?: Feature[] }
  | { kind: 'failed'; failure: FeedFailure };

export function feedsOf({ after, pairedWith }: Record<'after' | 'pairedWith', readonly string[]>): Feed[] {
  return [
    ...after.map((module) => ({ module, paired: false, jobs: [] })),
    ...pairedWith.map((module) => ({ module, paired: true, jobs: [] })),
  ];
}
