// Resolves --from-job. A job and its reruns count as one, since each of them holds only a part of the results.
import { UserError } from '@intertie/common';
import { type Dependency, type Feed, type JobId, jobState } from '@intertie/core';
import { type AnyJob, type JobReader, partsOf, type StoredJob } from '../../store/job-reader.ts';

export interface JobSources {
  takes: Feed[];
  /** The runs that are still open. */
  awaited: Dependency[];
}

/** The first run of the job, or of each of its modules. A rerun of a modular job lacks those that had succeeded. */
export async function firstRunsOf(reader: JobReader, job: AnyJob): Promise<JobId[]> {
  let [first] = partsOf(job);
  while (first?.record.rerunOf !== undefined) first = await requireJob(reader, first.record.rerunOf);
  const { id, partOf } = (first ?? job).record as Pick<StoredJob['record'], 'id' | 'partOf'>;
  const whole = 'modules' in job && partOf !== undefined ? await reader.modularJob(partOf) : undefined;
  return whole?.modules.map(({ record }) => record.id) ?? [id];
}

/** Throws if one of the jobs is over and no run of it has succeeded. */
export async function sourcesOf(reader: JobReader, firstRuns: readonly JobId[]): Promise<JobSources> {
  const sources: JobSources = { takes: [], awaited: [] };
  for (const first of firstRuns) {
    const jobs = [first];
    for (const id of jobs) jobs.push(...(await reader.rerunsOf(id)));
    jobs.sort((a, b) => a - b);
    const runs = await Promise.all(jobs.map((id) => requireJob(reader, id)));
    const open = runs.filter(({ progress }) => progress.finishedAt === undefined);
    if (open.length === 0 && !runs.some(({ progress }) => jobState(progress) === 'succeeded')) {
      const { id, partOf = id } = runs.at(-1)?.record ?? { id: first };
      throw new UserError(
        `Job ${partOf} has ended and did not succeed, so some of its outputs are missing. Run \`intertie rerun ${partOf}\` first.`,
      );
    }
    sources.takes.push({ paired: false, jobs });
    // An earlier run may fail, since its rerun makes up for that.
    for (const { record } of open)
      sources.awaited.push({ job: record.id, mustSucceed: record.id === jobs.at(-1) });
  }
  return sources;
}

async function requireJob(reader: JobReader, id: JobId): Promise<StoredJob> {
  const job = await reader.job(id);
  if (job) return job;
  throw new UserError(
    `Job ${id} has been removed, with outputs that this job would take. Submit it again, and name the new job.`,
  );
}
