import type { JobInfo } from '@intertie/api';
import type { JobId, Prospect } from '@intertie/core';
import type { Engine } from '../engine.ts';
import { type AnyJob, partsOf } from '../store/job-reader.ts';
import { describeJob, type Names } from './describe-job.ts';
import { describeModularJob } from './describe-modular.ts';

export function describeAnyJob(
  job: AnyJob,
  names: Names,
  prospects?: Map<JobId, Prospect | undefined>,
): JobInfo {
  return 'modules' in job
    ? describeModularJob(job, names, prospects)
    : describeJob(job, names, prospects?.get(job.record.id));
}

export async function describeWithProspect(job: AnyJob, engine: Engine): Promise<JobInfo> {
  const open = openIdsOf(job);
  // Through the engine, so that the core's clock is up to date.
  const prospects =
    open.length > 0
      ? await engine.request(({ view }) => new Map(open.map((id) => [id, view.prospectOf(id)])))
      : undefined;
  return describeAnyJob(job, engine.gateway.members, prospects);
}

export function openIdsOf(job: AnyJob): JobId[] {
  return partsOf(job).flatMap(({ record, progress }) =>
    progress.finishedAt === undefined ? [record.id] : [],
  );
}
