import type { ReasonWording } from './wording.ts';

/** Reasons that lie in a job's script, options or variables. */
export const SUBMISSION_REASONS = {
  'several-nodes': () => ({ reason: 'It asks for several nodes, and a copy runs on one.' }),
} satisfies Record<string, ReasonWording>;
