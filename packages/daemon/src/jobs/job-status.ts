import type { JobInfo } from '@intertie/api';
import type { JobId, WaitingTasks } from '@intertie/core';
import type { Engine } from '../engine/engine.ts';
import { type AnyJob, partsOf, type StoredJob } from '../store/job-reader.ts';
import { describeProspect } from './describe/estimate.ts';
import { describeJob, type Names } from './describe/job.ts';
import { describeModularJob } from './describe/modular.ts';
import { describeWait } from './describe/wait.ts';

export function describeAnyJob(job: AnyJob, names: Names): JobInfo {
  return 'modules' in job ? describeModularJob(job, names) : describeJob(job, names);
}

/** Adds when the job will end and why it waits, which cost too much for a listing. */
export async function describeWithProspect(job: AnyJob, engine: Engine): Promise<JobInfo> {
  const info = describeAnyJob(job, engine.gateway.members);
  const open = openIdsOf(job);
  if (open.length === 0) return info;
  // Through the engine, so that the core's clock is up to date.
  const { byJob, overall } = await engine.read(({ view }) => view.outlooksOf(open));
  const waitsOf = ({ record }: StoredJob): WaitingTasks[] => byJob.get(record.id)?.waits ?? [];
  const outlooks = partsOf(job).map((part) => {
    const prospect = byJob.get(part.record.id)?.prospect;
    return {
      prospect: prospect ? describeProspect(prospect) : null,
      waits: waitsOf(part).map((each) => describeWait(each, 'job', part, engine.gateway)),
    };
  });
  if (!info.modules) return { ...info, ...outlooks[0] };
  // That a module waits for the one before it says nothing of why the whole job does.
  const isInternal = ({ reason }: WaitingTasks): boolean =>
    reason.kind === 'dependency' && reason.jobs.every((id) => open.includes(id));
  return {
    ...info,
    prospect: overall ? describeProspect(overall) : null,
    waits: partsOf(job).flatMap((part) =>
      waitsOf(part)
        .filter((each) => !isInternal(each))
        .map((each) => describeWait(each, 'modular-job', part, engine.gateway)),
    ),
    modules: info.modules.map((module, at) => ({ ...module, ...outlooks[at] })),
  };
}

export function openIdsOf(job: AnyJob): JobId[] {
  return partsOf(job).flatMap(({ record, progress }) =>
    progress.finishedAt === undefined ? [record.id] : [],
  );
}
