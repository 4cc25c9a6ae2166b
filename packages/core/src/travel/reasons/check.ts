import type { ReasonWording } from './wording.ts';

/** Reasons for which a copy's result is dropped. */
export const CHECK_REASONS = {
  'input-changed': (path) => ({ reason: `${path} changed while the copy ran.` }),
} satisfies Record<string, ReasonWording>;
