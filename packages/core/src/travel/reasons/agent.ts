import type { ReasonWording } from './wording.ts';

/** Reasons that lie in the queue, the partners or the agent itself. */
export const AGENT_REASONS = {
  'started-first': () => ({ reason: 'It started at home before a copy had ended.' }),
} satisfies Record<string, ReasonWording>;
