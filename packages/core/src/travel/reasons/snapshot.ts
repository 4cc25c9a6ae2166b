import type { ReasonWording } from './wording.ts';

/** Reasons that lie in the rules for what may leave. */
export const SNAPSHOT_REASONS = {
  'not-allowed': (path) => ({
    reason: `It uses ${path}, which is in no allowed directory.`,
    cure: 'If partners may read it, run `intertie allow` on its directory.',
  }),
} satisfies Record<string, ReasonWording>;
