import type { Page } from '@intertie/api';
import {
  absenceOf,
  type ClosedTask,
  COUNTERS_KEY,
  copyPrefix,
  decidingAttempt,
  IndexSet,
  indexPrefix,
  type JobFilter,
  type JobId,
  type JobRecord,
  type JobState,
  jobKey,
  jobState,
  type ModularRecord,
  type OpenTask,
  type PastAttempt,
  type Progress,
  rerunPrefix,
  type TaskInputs,
  type TaskPage,
  taskKey,
  wholeProgress,
  wholeState,
} from '@intertie/core';
import { type Cell, featureTag, LIMITS } from '@intertie/protocol';
import { LRUCache } from 'lru-cache';
import type { Range, Store } from './store.ts';

const PAGE_TASKS = 1_000;
const CELLS_KEPT_MS = 10_000;
const MAX_JOB_ID = 10 ** 12 - 1;
/** One page reads the index at most this often. It lists modules by their own state, so a read may find no match. */
const MAX_INDEX_READS = 20;

export interface StoredJob {
  record: JobRecord;
  progress: Progress;
}

export interface StoredModularJob {
  record: ModularRecord;
  modules: StoredJob[];
}

/** A job as its user sees it, under a single id. */
export type AnyJob = StoredJob | StoredModularJob;

export function ownerOf({ record }: AnyJob): string {
  return ('work' in record ? record.work : record).owner;
}

/** Returns the modules of a modular job, or a plain job by itself. */
export function partsOf(job: AnyJob): StoredJob[] {
  return 'modules' in job ? job.modules : [job];
}

export function openIdsOf(job: AnyJob): JobId[] {
  return partsOf(job).flatMap(({ record, progress }) => (progress.finishedAt === undefined ? record.id : []));
}

function stateOf(job: AnyJob): JobState {
  return 'modules' in job
    ? wholeState(wholeProgress(job.modules.map(({ progress }) => progress)))
    : jobState(job.progress);
}

export type StoredTask =
  | { kind: 'open'; index: number; task: OpenTask }
  | { kind: 'closed'; index: number; task: ClosedTask }
  | { kind: 'untouched'; index: number; cancelled: boolean };

/** The attempt that decided an ended task's state. */
export function finalAttemptOf(stored: StoredTask): PastAttempt | undefined {
  return stored.kind === 'closed' ? decidingAttempt(stored.task) : undefined;
}

export function successfulAttemptOf(stored: StoredTask): PastAttempt | undefined {
  return stored.kind === 'closed' && stored.task.state === 'succeeded' ? finalAttemptOf(stored) : undefined;
}

/** `from` is a position among a job's indices, and not an index. */
export interface PageRange {
  from: number;
  limit: number;
}

/**
 * Reads jobs and tasks from the store, so that users see only what is durable. Records move from an open table to a
 * closed one, so reading the open table first misses none. If --verify reopens a task between the two reads, the task
 * looks untouched, and is correctly shown as waiting.
 */
export class JobReader {
  /** A job's cells never change and are stored as one value, which each page of its tasks would otherwise parse. */
  readonly #cells = new LRUCache<JobId, (Cell[] | undefined)[]>({
    maxSize: LIMITS.tasksWithOwnInputs + 1,
    sizeCalculation: (rows) => rows.length + 1,
    ttl: CELLS_KEPT_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    ignoreFetchAbort: true,
    fetchMethod: async (id) => (await this.taskInputs(id)).map(({ cells }) => cells),
  });

  constructor(private readonly store: Store) {}

  async job(id: JobId): Promise<StoredJob | undefined> {
    const { openJob, openProgress, closedJob } = await this.store.get(
      ['openJob', 'openProgress', 'closedJob'],
      jobKey(id),
    );
    return openJob && openProgress ? { record: openJob, progress: openProgress } : closedJob;
  }

  async whyAbsent(id: JobId): Promise<ReturnType<typeof absenceOf>> {
    const { counters } = await this.store.get(['counters'], COUNTERS_KEY);
    return counters ? absenceOf(id, counters) : 'unknown';
  }

  async modularJob(id: JobId): Promise<StoredModularJob | undefined> {
    const { modularJob: record } = await this.store.get(['modularJob'], jobKey(id));
    if (!record) return undefined;
    const modules = await Promise.all(record.modules.map(({ job }) => this.job(job)));
    return { record, modules: modules.filter((module) => module !== undefined) };
  }

  async anyJob(id: JobId): Promise<AnyJob | undefined> {
    return (await this.job(id)) ?? this.modularJob(id);
  }

  /** Lists jobs newest first, from the id `from` down. A modular job is listed in place of its modules. */
  async listing(filter: JobFilter, limit: number, from?: JobId): Promise<Page<AnyJob>> {
    const prefix = indexPrefix(filter);
    const items: AnyJob[] = [];
    let next = from ?? MAX_JOB_ID;
    for (let round = 0; round < MAX_INDEX_READS && items.length < limit; round++) {
      const wanted = limit - items.length;
      // "~" sorts after a modular job's modules. Reading one extra row shows whether another page follows.
      const range = { gte: prefix, lte: `${prefix}${jobKey(next)}~`, reverse: true, limit: wanted + 1 };
      const rows = await this.store.range('jobIndex', range);
      const ids = [...new Set(rows.slice(0, wanted).map(([, { job }]) => job))];
      for (const job of await Promise.all(ids.map((id) => this.anyJob(id))))
        if (job && (!filter.state || stateOf(job) === filter.state)) items.push(job);
      if (rows.length <= wanted) return { items, next: null };
      next = (ids.at(-1) ?? 0) - 1;
    }
    return { items, next };
  }

  /** Whether any job, copy or Slurm job of this user is stored. */
  async hasJobsOf(owner: string): Promise<boolean> {
    const range = { gte: `${owner}/`, lte: `${owner}/~`, limit: 1 };
    const rows = await Promise.all([
      this.store.range('jobIndex', range),
      this.store.range('slurmJobIndex', range),
    ]);
    return rows.some(({ length }) => length > 0);
  }

  async copyIds(): Promise<JobId[]> {
    const rows = await this.store.range('jobIndex', { gte: copyPrefix(), lte: `${copyPrefix()}~` });
    return rows.map(([, { job }]) => job);
  }

  /** The tasks at these positions among the job's indices. */
  async tasks({ record, progress }: StoredJob, from: number, limit: number): Promise<StoredTask[]> {
    const indices = new IndexSet(record.indices);
    const end = Math.min(indices.size, from + limit);
    if (from >= end) return [];
    const range = { gte: taskKey(record.id, indices.at(from)), lte: taskKey(record.id, indices.at(end - 1)) };
    const stored = [...(await this.tasksIn('open', range)), ...(await this.tasksIn('closed', range))];
    const touched = new Map(stored.map((task) => [task.index, task]));
    return Array.from({ length: end - from }, (_, offset): StoredTask => {
      const index = indices.at(from + offset);
      return touched.get(index) ?? { kind: 'untouched', index, cancelled: progress.cancelled };
    });
  }

  /** The stored tasks of one kind whose keys lie in this range. */
  async tasksIn(kind: 'open' | 'closed', range: Range): Promise<StoredTask[]> {
    const rows = await this.store.range(`${kind}Task`, range);
    return rows.map(([, task]) => ({ kind, index: task.index, task }) as StoredTask);
  }

  /** Yields, a page at a time, the tasks that have been placed at least once. They come first among the indices. */
  async *touchedTasks(job: StoredJob): AsyncGenerator<StoredTask[]> {
    for (let from = 0; from < job.progress.touched; from += PAGE_TASKS)
      yield this.tasks(job, from, PAGE_TASKS);
  }

  async task(job: StoredJob, index: number): Promise<StoredTask | undefined> {
    const position = new IndexSet(job.record.indices).positionOf(index);
    return position === undefined ? undefined : (await this.tasks(job, position, 1))[0];
  }

  async rerunsOf(id: JobId): Promise<JobId[]> {
    const prefix = rerunPrefix(id);
    const rows = await this.store.range('jobIndex', { gte: prefix, lte: `${prefix}~` });
    return rows.map(([key]) => Number(key.slice(prefix.length)));
  }

  async closedTasks({ job, fromIndex, limit }: TaskPage): Promise<ClosedTask[]> {
    const range = { gte: taskKey(job, fromIndex), lte: `${jobKey(job)}/~`, limit };
    return (await this.store.range('closedTask', range)).map(([, task]) => task);
  }

  /** Returns a function that gives the cells of the task with an index. */
  async cells({ record }: StoredJob): Promise<(index: number) => Cell[] | undefined> {
    if (!record.work.needs.tags.includes(featureTag('cells'))) return () => undefined;
    const [rows, indices] = [await this.#cells.forceFetch(record.id), new IndexSet(record.indices)];
    return (index) => rows[indices.positionOf(index) ?? -1];
  }

  async taskInputs(id: JobId): Promise<TaskInputs[]> {
    const { openInputs, closedInputs } = await this.store.get(['openInputs', 'closedInputs'], jobKey(id));
    return openInputs ?? closedInputs ?? [];
  }
}
