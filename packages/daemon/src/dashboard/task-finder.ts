import type { Page, TaskSearch } from '@intertie/api';
import { type ClosedTask, IndexSet, runningAttempt, taskKey } from '@intertie/core';
import type { StoredJob, StoredTask } from '../store/job-reader.ts';
import type { Range, Store } from '../store/store.ts';

/** One request reads no more tasks than this, and lets other work in after each batch. */
const SCAN = { batches: 20, tasksPerBatch: 500 };

function isWanted(stored: StoredTask, state: TaskSearch['state']): boolean {
  if (stored.kind === 'open') return state === 'running' && runningAttempt(stored.task) !== undefined;
  return stored.kind === 'closed' && (stored.task.state === 'failed' || stored.task.state === 'lost');
}

/** Finds the running or failed tasks of a large job, at a bounded cost for each request. */
export class TaskFinder {
  constructor(private readonly store: Store) {}

  /** `from` and `next` are positions among the job's indices. A page may be short and still have a next. */
  async search({ record }: StoredJob, { state, from, limit }: TaskSearch): Promise<Page<StoredTask>> {
    const indices = new IndexSet(record.indices);
    const lte = taskKey(record.id, indices.at(indices.size - 1));
    const items: StoredTask[] = [];
    let next = from;
    for (let batch = 0; batch < SCAN.batches && next < indices.size; batch++) {
      const range = { gte: taskKey(record.id, indices.at(next)), lte, limit: SCAN.tasksPerBatch };
      const tasks = await this.#read(state, range);
      for (const stored of tasks) {
        const position = indices.positionOf(stored.index) ?? next;
        if (isWanted(stored, state)) {
          if (items.length === limit) return { items, next: position };
          items.push(stored);
        }
        next = position + 1;
      }
      if (tasks.length < SCAN.tasksPerBatch) return { items, next: null };
    }
    return { items, next: next < indices.size ? next : null };
  }

  /** Returns the ended tasks with the highest indices, which usually ended last. */
  async lastClosed({ record }: StoredJob, limit: number): Promise<ClosedTask[]> {
    const indices = new IndexSet(record.indices);
    const [gte, lte] = [0, indices.size - 1].map((position) => taskKey(record.id, indices.at(position)));
    return (await this.store.range('closedTask', { gte, lte, limit, reverse: true })).map(([, task]) => task);
  }

  async #read(state: TaskSearch['state'], range: Range): Promise<StoredTask[]> {
    if (state === 'running') {
      const rows = await this.store.range('openTask', range);
      return rows.map(([, task]) => ({ kind: 'open', index: task.index, task }));
    }
    const rows = await this.store.range('closedTask', range);
    return rows.map(([, task]) => ({ kind: 'closed', index: task.index, task }));
  }
}
