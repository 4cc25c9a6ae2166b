import type { ReasonWording } from './wording.ts';

/** Reasons for which no agent ever heard of a job. */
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
} satisfies Record<string, ReasonWording>;
