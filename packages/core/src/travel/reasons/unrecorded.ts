import type { ReasonWording } from './wording.ts';

/** Reasons that no agent gives: none ever heard of the job, or the gateway does not know its word. */
export const UNRECORDED_REASONS = {
  'nothing-allowed': () => ({
    reason: 'You have allowed no directory, so nothing of yours leaves this site.',
    cure: "If partners may read the job's directory, run `intertie allow` on it, and submit with `intertie sbatch`.",
  }),
  'no-gateway-named': () => ({
    reason: 'No gateway is named for your account, so `intertie sbatch` is plain sbatch.',
    cure: "Ask the site's administrator for its address, and run `intertie login URL`.",
  }),
  'plain-sbatch': () => ({
    reason: 'It was submitted with plain sbatch, or before you had allowed a directory and named a gateway.',
    cure: 'Submit it with `intertie sbatch`.',
  }),
  unknown: (kind) => ({
    reason: `Its agent gave a reason that this gateway does not know (${kind}).`,
    cure: "The job's owner can see it with `intertie explain --slurm`.",
  }),
} satisfies Record<string, ReasonWording>;
