import { type EarlierJob, type JobId, type JobRecord, linkedJobs } from '@intertie/core';
import type { JobReader } from './job-reader.ts';

/**
 * The stored jobs that this one comes after, with all that those came after in turn, and the reruns of each. It
 * passes over those in `seen`, and adds the others to it.
 */
export async function earlierJobs(
  reader: JobReader,
  { follows = [] }: JobRecord,
  seen = new Set<JobId>(),
): Promise<Map<JobId, EarlierJob>> {
  const found = new Map<JobId, EarlierJob>();
  // The list grows as it is walked, so a chain of any length needs no recursion.
  const ids = follows.map(({ job }) => job);
  for (const id of ids) {
    if (seen.has(id)) continue;
    seen.add(id);
    const [stored, reruns] = await Promise.all([reader.job(id), reader.rerunsOf(id)]);
    ids.push(...reruns);
    if (!stored) continue;
    found.set(id, { ...stored, reruns });
    ids.push(...linkedJobs(stored.record), ...(await modulesOfEarlierRun(reader, stored.record)));
  }
  return found;
}

/** The rerun of a modular job lacks the modules that had succeeded. */
async function modulesOfEarlierRun(reader: JobReader, { partOf, rerunOf }: JobRecord): Promise<JobId[]> {
  if (partOf === undefined || rerunOf === undefined) return [];
  const whole = (await reader.job(rerunOf))?.record.partOf;
  const modular = whole === undefined ? undefined : await reader.modularJob(whole);
  return modular?.record.modules.map(({ job }) => job) ?? [];
}
