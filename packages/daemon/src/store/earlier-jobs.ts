import { type EarlierJob, type JobId, type JobRecord, linkedJobs } from '@intertie/core';
import type { JobReader } from './job-reader.ts';

/**
 * Finds the stored jobs that this job comes after, directly or through other jobs, and the reruns of each.
 * Jobs in `visited` are skipped, and all others are added to it.
 */
export async function earlierJobs(
  reader: JobReader,
  { follows = [] }: JobRecord,
  visited = new Set<JobId>(),
): Promise<Map<JobId, EarlierJob>> {
  const found = new Map<JobId, EarlierJob>();
  // The list grows as it is walked, so a chain of any length needs no recursion.
  const ids = follows.map(({ job }) => job);
  for (const id of ids) {
    if (visited.has(id)) continue;
    visited.add(id);
    const [stored, reruns] = await Promise.all([reader.job(id), reader.rerunsOf(id)]);
    ids.push(...reruns);
    if (!stored) continue;
    found.set(id, { ...stored, reruns });
    ids.push(...linkedJobs(stored.record), ...(await modulesOfEarlierRun(reader, stored.record)));
  }
  return found;
}

/** Finds the modules of the modular job that was rerun, because a rerun lacks those that had succeeded. */
async function modulesOfEarlierRun(reader: JobReader, { partOf, rerunOf }: JobRecord): Promise<JobId[]> {
  if (partOf === undefined || rerunOf === undefined) return [];
  const modularId = (await reader.job(rerunOf))?.record.partOf;
  const modular = modularId === undefined ? undefined : await reader.modularJob(modularId);
  return modular?.record.modules.map(({ job }) => job) ?? [];
}
