// Which rows of a log a replay uses.

import { LIMITS } from '@intertie/protocol';
import { clamp, maxBy, sumBy } from 'es-toolkit';
import type { LoggedJob } from '../traces/log.ts';
import type { SiteSettings } from './schema.ts';

export interface ReplayedJob {
  id: string;
  submitMs: number;
  /** The runtime is for a site of speed 1, and is never more than the limit. */
  runtimeMs: number;
  limitMs: number;
  cpus: number;
  user: string;
  program: string;
}

export const SKIP_ADVICE = {
  'no runtime': 'Export jobs that have ended, with their Elapsed.',
  'negative submit time': 'Check the second field.',
  'no width': 'Export NCPUS or ReqCPUS.',
  'wider than the site': "Raise the site's cpus.",
  'no requested time': 'Set default_time for the site, as in default_time = "24h".',
  repeated: 'Check that the exports do not overlap.',
  'cut short': 'Export the log again, with sacct -P.',
} as const;

export type SkipReason = keyof typeof SKIP_ADVICE;
export type Skipped = Partial<Record<SkipReason, number>>;

/** Each row as a job, or as the reason to skip it. */
export function replayed(
  row: LoggedJob,
  site: Pick<SiteSettings, 'cpus' | 'from' | 'default_time'>,
): ReplayedJob | SkipReason {
  const { id, requestedCpus, allocatedCpus, user, program } = row;
  const cpus = requestedCpus ?? allocatedCpus;
  const askedMs = row.limitMs ?? site.default_time;
  if (row.runtimeMs === undefined) return 'no runtime';
  if (row.submitMs < 0) return 'negative submit time';
  if (cpus === undefined) return 'no width';
  if (Math.max(cpus, allocatedCpus ?? 0) > (site.cpus ?? LIMITS.cpus)) return 'wider than the site';
  if (askedMs === undefined) return 'no requested time';
  const limitMs = Math.min(askedMs, LIMITS.durationMs);
  const submitMs = row.submitMs - (site.from ?? 0);
  return { id, submitMs, runtimeMs: Math.min(row.runtimeMs, limitMs), limitMs, cpus, user, program };
}

export function inWindow({ submitMs }: LoggedJob, { from, length }: SiteSettings): boolean {
  return (
    (from === undefined || submitMs >= from) && (length === undefined || submitMs < (from ?? 0) + length)
  );
}

/** The fewest CPUs that hold the widest job, and that the jobs would keep busy for `load` of `spanMs`. */
export function cpusForLoad(jobs: readonly ReplayedJob[], spanMs: number, load: number): number {
  const cpuMs = sumBy(jobs, ({ cpus, runtimeMs }) => cpus * runtimeMs);
  const widest = maxBy(jobs, ({ cpus }) => cpus)?.cpus ?? 1;
  return clamp(Math.ceil(cpuMs / (spanMs * load)), widest, LIMITS.cpus);
}
