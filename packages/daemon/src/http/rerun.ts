import type { RerunRequest } from '@intertie/api';
import { rangesOf, type TaskInputs } from '@intertie/core';
import type { Work } from '@intertie/protocol';
import pLimit from 'p-limit';
import { hasGoneResults } from '../storage/gone-results.ts';
import type { StoredJob, StoredTask } from '../store/job-reader.ts';
import type { Prepared } from './job-spec.ts';
import { checkDuration } from './job-spec.ts';
import type { Services } from './services.ts';

const CHECKS_AT_ONCE = 16;
const PAGE_TASKS = 10_000;

/** A new job of the tasks that did not succeed or whose results are gone, with the same indices and inputs. */
export async function prepareRerun(
  services: Services,
  job: StoredJob,
  changes: RerunRequest,
): Promise<Prepared | undefined> {
  checkDuration(changes.timeLimitMs ?? 0);
  const { id: _id, submittedAt: _submittedAt, ...spec } = job.record;
  const { indices, taskInputs } = await tasksToRerun(services, job);
  if (indices.length === 0) return undefined;
  await services.storage.intake.checkRerun(spec.work, taskInputs);
  // A rerun is the user's word that what it waited for has been put right.
  const after = spec.after?.filter(({ job }) => services.engine.gateway.view.isOpen(job));
  return {
    spec: { ...spec, work: changedWork(spec.work, changes), after, indices: rangesOf(indices) },
    taskInputs,
  };
}

async function tasksToRerun(
  { reader, shelves }: Services,
  job: StoredJob,
): Promise<{ indices: number[]; taskInputs: TaskInputs[] }> {
  const ownInputs = await reader.taskInputs(job.record.id);
  const indices: number[] = [];
  const taskInputs: TaskInputs[] = [];
  for (let from = 0; from < job.progress.total; from += PAGE_TASKS) {
    const tasks = await reader.tasks(job, from, PAGE_TASKS);
    const gone = job.record.atMostOnce
      ? []
      : await pLimit(CHECKS_AT_ONCE).map(tasks, (task) => hasGoneResults(shelves, task));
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

function changedWork(work: Work, { memoryBytes, timeLimitMs = work.timeLimitMs }: RerunRequest): Work {
  const { needs } = work;
  // A request gives the memory of each rank, and the core counts that of all.
  const totalBytes = memoryBytes === undefined ? needs.memoryBytes : memoryBytes * (needs.ranks ?? 1);
  return { ...work, interactive: undefined, needs: { ...needs, memoryBytes: totalBytes }, timeLimitMs };
}
