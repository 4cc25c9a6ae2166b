import type { ReasonWording } from './wording.ts';

/** Reasons for which a copy's result is dropped. */
export const CHECK_REASONS = {
  'input-changed': (path) => ({ reason: `${path} changed while the copy ran.` }),
  'copy-failed': (code) => ({ reason: `Its copy exited with code ${code}.` }),
} satisfies Record<string, ReasonWording>;
