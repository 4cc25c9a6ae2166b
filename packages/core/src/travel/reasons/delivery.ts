import type { ReasonWording } from './wording.ts';

/** Reasons for which an accepted result is not delivered. */
export const DELIVERY_REASONS = {
  'cannot-shrink': (option) => ({
    reason: `With ${option}, its Slurm job cannot be made small enough to deliver a result sooner.`,
  }),
} satisfies Record<string, ReasonWording>;
