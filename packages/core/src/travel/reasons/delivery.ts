import type { ReasonWording } from './wording.ts';

/** Reasons for which an accepted result is not delivered. */
export const DELIVERY_REASONS = {
  'cannot-shrink': (option) => ({
    reason: `With ${option}, its Slurm job cannot be made small enough to deliver a result sooner.`,
  }),
  'cannot-restore': () => ({
    reason: 'This cluster does not let a user shrink a waiting job and give it its request back.',
    cure: 'An administrator can run `intertie doctor` to see what Slurm refuses.',
  }),
  'no-room-for-result': (path) => ({
    reason: `Its result did not fit in ${path}.`,
    cure: 'Free some space or quota there. A result needs room beside the files that it replaces.',
  }),
  'cannot-stage': (path) => ({ reason: `Its result could not be written to ${path}.` }),
  'damaged-result': (path) => ({ reason: `What arrived for ${path} is not what the host had announced.` }),
  'changed-before-delivery': (path) => ({
    reason: `${path} changed while the result waited to be delivered.`,
  }),
  'delivery-interrupted': () => ({
    reason: 'The delivery of its result was interrupted before it changed any file.',
  }),
  'stopped-before-delivery': () => ({ reason: 'It was held or cancelled before its result was delivered.' }),
  'shrunk-job-stuck': (why) => ({
    reason: `Slurm did not start the job that was to deliver its result (${why}).`,
  }),
  'delivery-unfinished': () => ({
    reason: 'Some files of its result could not be put in place.',
    cure: 'They are kept for a week under ~/.local/state/intertie/slurm/replaced.',
  }),
} satisfies Record<string, ReasonWording>;
