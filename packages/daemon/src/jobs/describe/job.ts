import type { JobInfo } from '@intertie/api';
import {
  CAUSE_FACTS,
  closedCount,
  FEED_ADVICE,
  type FeedFailure,
  jobState,
  type Progress,
} from '@intertie/core';
import type { Cause, SiteId } from '@intertie/protocol';
import type { StoredJob } from '../../store/job-reader.ts';
import { isoTimeOrNull } from '../../util/iso-time.ts';

export type SiteNames = { nameOf(site: SiteId): string };

export function describeJob(job: StoredJob, names: SiteNames): JobInfo {
  const { record, progress } = job;
  return {
    id: String(record.id),
    name: record.name,
    owner: record.work.owner,
    state: jobState(progress),
    command: record.work.command,
    mounts: record.work.mounts?.map(({ path, tree }, at) => ({
      path,
      label: record.mountLabels?.[at] ?? path,
      bytes: tree.bytes,
      hash: tree.manifest.hash,
    })),
    interactive: record.work.interactive ?? false,
    verified: record.verify !== undefined,
    submittedAt: new Date(record.submittedAt).toISOString(),
    awaits: progress.awaits?.map(String) ?? [],
    prospect: null,
    ...describeProgress(progress, names, job),
    partOf: record.partOf?.toString(),
  };
}

export function describeProgress(
  progress: Progress,
  names: SiteNames,
  job?: StoredJob,
): Pick<JobInfo, 'finishedAt' | 'total' | 'counts' | 'sites' | 'causes'> {
  const { total, running, closed } = progress;
  const sites = Object.entries(progress.sites).map(([site, tasks]): [string, number] => [
    names.nameOf(site as SiteId),
    tasks,
  ]);
  return {
    finishedAt: isoTimeOrNull(progress.finishedAt),
    total,
    counts: { waiting: total - running - closedCount(progress), running, ...closed },
    sites: Object.fromEntries(sites.sort(([a], [b]) => a.localeCompare(b))),
    causes: Object.entries(progress.causes).map(([cause, tasks]) => ({
      cause,
      tasks,
      advice: adviceOn(cause, job) + (progress.unfed ? ` Here: ${progress.unfed.detail}.` : ''),
    })),
  };
}

export function adviceOn(cause: string, job: StoredJob | undefined): string {
  if (cause in FEED_ADVICE) return FEED_ADVICE[cause as FeedFailure['cause']];
  if (cause === 'dependency-failed' && job?.record.partOf !== undefined)
    return `It comes after ${nameOfAwaited(job, job.progress.failedDependency)}, which did not succeed.`;
  return CAUSE_FACTS[cause as Cause].advice;
}

export function nameOfAwaited({ record }: StoredJob, id: number | undefined): string {
  const module = record.after?.find(({ job }) => job === id)?.module;
  return module === undefined ? `job ${id}` : `module ${module}`;
}
