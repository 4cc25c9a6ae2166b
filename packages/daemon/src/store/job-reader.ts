import {
  absenceOf,
  type ClosedTask,
  COUNTERS_KEY,
  IndexSet,
  type JobId,
  type JobRecord,
  jobKey,
  type ModularRecord,
  type OpenTask,
  type Progress,
  type TaskInputs,
  taskKey,
} from '@intertie/core';
import type { Store } from './store.ts';

const SEARCH_PAGE_JOBS = 1_000;

export interface StoredJob {
  record: JobRecord;
  progress: Progress;
}

export interface StoredModularJob {
  record: ModularRecord;
  modules: StoredJob[];
}

/** The core's jobs that make up what a user knows by one id. */
export function partsOf(job: StoredJob | StoredModularJob): StoredJob[] {
  return 'modules' in job ? job.modules : [job];
}

export type StoredTask =
  | { kind: 'open'; index: number; task: OpenTask }
  | { kind: 'closed'; index: number; task: ClosedTask }
  | { kind: 'untouched'; index: number; cancelled: boolean };

/**
 * Listings, read from the store so that they show only what is durable. Records move from an open
 * table to a closed one and never back, so reading the open one first misses none.
 */
export class JobReader {
  constructor(private readonly store: Store) {}

  async job(id: JobId): Promise<StoredJob | undefined> {
    const { openJob, openProgress, closedJob } = await this.store.get(
      ['openJob', 'openProgress', 'closedJob'],
      jobKey(id),
    );
    return openJob && openProgress ? { record: openJob, progress: openProgress } : closedJob;
  }

  /** For an id that no stored job has. */
  async absence(id: JobId): Promise<ReturnType<typeof absenceOf>> {
    const { counters } = await this.store.get(['counters'], COUNTERS_KEY);
    return counters ? absenceOf(id, counters) : 'unknown';
  }

  async modularJob(id: JobId): Promise<StoredModularJob | undefined> {
    const { modularJob: record } = await this.store.get(['modularJob'], jobKey(id));
    if (!record) return undefined;
    const modules = await Promise.all(record.modules.map(({ job }) => this.job(job)));
    return { record, modules: modules.filter((module) => module !== undefined) };
  }

  /** Newest first, with each modular job in the place of its modules. */
  async listing(
    limit: number,
    before: JobId | undefined,
    wanted: (job: StoredJob) => boolean,
  ): Promise<(StoredJob | StoredModularJob)[]> {
    const leads = ({ id, partOf }: JobRecord): boolean => partOf === undefined || id === partOf + 1;
    const jobs = await this.jobs(limit, before, (job) => leads(job.record) && wanted(job));
    return Promise.all(
      jobs.map(async (job) =>
        job.record.partOf === undefined ? job : ((await this.modularJob(job.record.partOf)) ?? job),
      ),
    );
  }

  /** Newest first. */
  async jobs(
    limit: number,
    before?: JobId,
    wanted: (job: StoredJob) => boolean = () => true,
  ): Promise<StoredJob[]> {
    const found: StoredJob[] = [];
    for (let end = before, size = limit; found.length < limit; size = Math.max(limit, SEARCH_PAGE_JOBS)) {
      const page = await this.#page(size, end);
      found.push(...page.filter(wanted));
      if (page.length < size) break;
      end = page.at(-1)?.record.id;
    }
    return found.slice(0, limit);
  }

  async #page(limit: number, before?: JobId): Promise<StoredJob[]> {
    const range = {
      reverse: true,
      limit,
      lte: before === undefined ? undefined : jobKey(Math.max(0, before - 1)),
    };
    const rows = [
      ...(await this.store.range('openProgress', range)),
      ...(await this.store.range('closedJob', range)),
    ];
    const ids = [...new Set(rows.map(([key]) => Number(key)))].sort((a, b) => b - a).slice(0, limit);
    return (await Promise.all(ids.map((id) => this.job(id)))).filter((job) => job !== undefined);
  }

  /** The tasks at these positions among the job's indices. */
  async tasks({ record, progress }: StoredJob, from: number, limit: number): Promise<StoredTask[]> {
    const indices = new IndexSet(record.indices);
    const end = Math.min(indices.size, from + limit);
    if (from >= end) return [];
    const range = { gte: taskKey(record.id, indices.at(from)), lte: taskKey(record.id, indices.at(end - 1)) };
    const touched = new Map<number, StoredTask>();
    for (const [, task] of await this.store.range('openTask', range)) {
      touched.set(task.index, { kind: 'open', index: task.index, task });
    }
    for (const [, task] of await this.store.range('closedTask', range)) {
      touched.set(task.index, { kind: 'closed', index: task.index, task });
    }
    return Array.from({ length: end - from }, (_, offset): StoredTask => {
      const index = indices.at(from + offset);
      return touched.get(index) ?? { kind: 'untouched', index, cancelled: progress.cancelled };
    });
  }

  async task(job: StoredJob, index: number): Promise<StoredTask | undefined> {
    const position = new IndexSet(job.record.indices).positionOf(index);
    return position === undefined ? undefined : (await this.tasks(job, position, 1))[0];
  }

  async taskInputs(id: JobId): Promise<TaskInputs[]> {
    const { openInputs, closedInputs } = await this.store.get(['openInputs', 'closedInputs'], jobKey(id));
    return openInputs ?? closedInputs ?? [];
  }
}
