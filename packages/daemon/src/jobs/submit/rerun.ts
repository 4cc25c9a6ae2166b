import type { RerunRequest } from '@intertie/api';
import { type Dependency, type JobRecord, rangesOf, type TaskInputs } from '@intertie/core';
import type { Work } from '@intertie/protocol';
import pLimit from 'p-limit';
import type { Services } from '../../http/services.ts';
import type { StoredJob, StoredTask } from '../../store/job-reader.ts';
import { hasGoneResults } from '../results/missing-results.ts';
import type { Prepared } from './job-spec.ts';

const CHECKS_AT_ONCE = 16;
const PAGE_TASKS = 10_000;

/** A new job of the tasks that did not succeed or whose results are gone, with the same indices and inputs. */
export async function prepareRerun(
  services: Services,
  job: StoredJob,
  changes: RerunRequest,
): Promise<Prepared | undefined> {
  const { id, submittedAt, ...spec } = job.record;
  const { indices, taskInputs } = await tasksToRerun(services, job);
  if (indices.length === 0) return undefined;
  await services.storage.intake.checkRerun(spec.work, taskInputs);
  const links = {
    rerunOf: id,
    after: await stillAwaited(services, spec.follows ?? spec.after?.filter(({ module }) => !module) ?? []),
    follows: await stillFollowed(services, job.record),
    refresh: spec.refresh && { sentAt: submittedAt, ...spec.refresh, isDue: true },
  };
  return {
    spec: { ...spec, ...links, work: changedWork(spec.work, changes), indices: rangesOf(indices) },
    taskInputs,
  };
}

/** A rerun is the user's word that what it waited for has been put right, or is being rerun too. */
async function stillAwaited(
  { reader, engine }: Services,
  named: Dependency[],
): Promise<Dependency[] | undefined> {
  const open: Dependency[] = [];
  for (const { job, mustSucceed } of named) {
    const runs = [job];
    for (const run of runs) runs.push(...(await reader.rerunsOf(run)));
    for (const run of runs) if (engine.gateway.view.isOpen(run)) open.push({ job: run, mustSucceed });
  }
  return open.length > 0 ? open : undefined;
}

/** A job that has been given the earlier outputs has no more need of those jobs, so they may have been removed. */
async function stillFollowed(
  { reader }: Services,
  { follows, refresh }: JobRecord,
): Promise<Dependency[] | undefined> {
  if (!follows || refresh?.isDue !== false) return follows;
  const stored = await pLimit(CHECKS_AT_ONCE).map(follows, ({ job }) => reader.job(job));
  return follows.filter((_, at) => stored[at]);
}

async function tasksToRerun(
  { reader, blobStores }: Services,
  job: StoredJob,
): Promise<{ indices: number[]; taskInputs: TaskInputs[] }> {
  const ownInputs = await reader.taskInputs(job.record.id);
  const indices: number[] = [];
  const taskInputs: TaskInputs[] = [];
  for (let from = 0; from < job.progress.total; from += PAGE_TASKS) {
    const tasks = await reader.tasks(job, from, PAGE_TASKS);
    const gone = job.record.atMostOnce
      ? []
      : await pLimit(CHECKS_AT_ONCE).map(tasks, (task) => hasGoneResults(blobStores, task));
    for (const [offset, task] of tasks.entries()) {
      if (!endedWithoutSuccess(task) && !gone[offset]) continue;
      indices.push(task.index);
      const own = ownInputs[from + offset];
      if (own) taskInputs.push(own);
    }
  }
  return { indices, taskInputs };
}

function endedWithoutSuccess(stored: StoredTask): boolean {
  if (stored.kind === 'closed') return stored.task.state !== 'succeeded';
  return stored.kind === 'untouched' && stored.cancelled;
}

function changedWork(work: Work, { memoryBytes, ...options }: RerunRequest): Work {
  const { needs } = work;
  // A request gives the memory of each rank, and the core counts that of all.
  const totalBytes = memoryBytes === undefined ? needs.memoryBytes : memoryBytes * (needs.ranks ?? 1);
  return { ...work, ...options, interactive: undefined, needs: { ...needs, memoryBytes: totalBytes } };
}
