import { parseDuration, parseSize, SIZE_FORMS, setting } from '@intertie/common';
import { LIMITS, nameSchema } from '@intertie/protocol';
import * as z from 'zod';

const MIN_RETENTION_MS = 1_000;

/** A bare number is refused. Other durations read "30" as minutes, but here the user means days and would lose results. */
function parseRetention(text: string): number | undefined {
  if (text === 'forever') return Number.POSITIVE_INFINITY;
  return /[a-z]/i.test(text) ? parseDuration(text) : undefined;
}

const keep = setting
  .parsed(parseRetention, 'a duration with its unit, such as "30d" or "12h", or "forever"')
  .refine((ms) => ms >= MIN_RETENTION_MS, 'must be at least 1 s');

const quota = setting.parsed(
  (text) => (text === 'unlimited' ? Number.POSITIVE_INFINITY : parseSize(text)),
  `a size (${SIZE_FORMS}), or "unlimited"`,
);

export const auditSection = z
  .strictObject({
    keep: setting
      .duration(MIN_RETENTION_MS, 100 * LIMITS.durationMs)
      .prefault('400d')
      .describe('How long the record of who ran what, and of usage, is kept.'),
  })
  .prefault({})
  .meta({ reloadable: true });

export const retentionSection = z
  .strictObject({
    jobs: keep.prefault('30d').describe('How long a finished job and its files are kept, or "forever".'),
    uploads: keep.prefault('1d').describe('How long an upload that became no job is kept, or "forever".'),
  })
  .prefault({})
  .meta({ reloadable: true });

export const quotaSection = z
  .strictObject({
    default: quota
      .prefault('500G')
      .describe('The most inputs and results that one user may keep here, or "unlimited".'),
    users: z
      .record(nameSchema, quota)
      .prefault({})
      .meta({ description: 'The quotas of single users.', example: { ada: '2T' } }),
  })
  .prefault({})
  .meta({ reloadable: true });
