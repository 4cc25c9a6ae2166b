import type { Page, TaskSearch } from '@intertie/api';
import { IndexSet, runningAttempt, taskKey } from '@intertie/core';
import type { JobReader, StoredJob, StoredTask } from '../store/job-reader.ts';

/** These limits bound the tasks that one request reads. Other work can run after each batch. */
const SCAN = { batches: 20, tasksPerBatch: 500 };

function isRunningOrFailed(stored: StoredTask): boolean {
  if (stored.kind === 'open') return runningAttempt(stored.task) !== undefined;
  return stored.kind === 'closed' && (stored.task.state === 'failed' || stored.task.state === 'lost');
}

/**
 * Finds the running or failed tasks of a large job, at a bounded cost for each request. `from` and `next` are
 * positions among the job's indices. A page may be short and still have a next.
 */
export async function searchTasks(
  reader: JobReader,
  { record }: StoredJob,
  { state, from, limit }: TaskSearch,
): Promise<Page<StoredTask>> {
  const indices = new IndexSet(record.indices);
  const lte = taskKey(record.id, indices.at(indices.size - 1));
  const items: StoredTask[] = [];
  let next = from;
  for (let batch = 0; batch < SCAN.batches && next < indices.size; batch++) {
    const range = { gte: taskKey(record.id, indices.at(next)), lte, limit: SCAN.tasksPerBatch };
    const tasks = await reader.tasksIn(state === 'running' ? 'open' : 'closed', range);
    for (const stored of tasks) {
      const position = indices.positionOf(stored.index) ?? next;
      if (isRunningOrFailed(stored)) {
        if (items.length === limit) return { items, next: position };
        items.push(stored);
      }
      next = position + 1;
    }
    if (tasks.length < SCAN.tasksPerBatch) return { items, next: null };
  }
  return { items, next: next < indices.size ? next : null };
}
