import { parseDuration, parseSize, SIZE_FORMS, setting } from '@intertie/common';
import { nameSchema } from '@intertie/protocol';
import * as z from 'zod';

const MIN_KEEP_MS = 1_000;

/** Slurm's bare minutes are refused: whoever writes "30" here means days, and would lose their results. */
function parseKeep(text: string): number | undefined {
  if (text === 'forever') return Number.POSITIVE_INFINITY;
  return /[a-z]/i.test(text) ? parseDuration(text) : undefined;
}

const keep = setting
  .parsed(parseKeep, 'a duration with its unit, such as "30d" or "12h", or "forever"')
  .refine((ms) => ms >= MIN_KEEP_MS, 'must be at least 1 s');

const quota = setting.parsed(
  (text) => (text === 'unlimited' ? Number.POSITIVE_INFINITY : parseSize(text)),
  `a size (${SIZE_FORMS}), or "unlimited"`,
);

export const retentionSection = z.strictObject({ jobs: keep.prefault('30d'), uploads: keep.prefault('1d') });

export const quotaSection = z.strictObject({
  default: quota.prefault('500G'),
  users: z.record(nameSchema, quota).default({}),
});

export const STORAGE_TEXT = `[retention]
# How long our users' finished jobs and their files are kept, and uploads that became no job. Or "forever".
# jobs = "30d"
# uploads = "1d"

[quota]
# The most inputs and results that one user may keep here, or "unlimited".
# default = "500G"
# Example:
# users = { ada = "2T" }
`;
