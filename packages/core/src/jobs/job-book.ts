import type { Context } from '../driver/context.ts';
import { jobKey, type OpenRecords, taskKey } from '../driver/records.ts';
import { countIndices, normaliseRanges } from './index-set.ts';
import {
  closedCount,
  type JobId,
  type JobRecord,
  type JobSpec,
  newProgress,
  type TaskInputs,
} from './job.ts';
import { OpenJob } from './open-job.ts';
import type { Attempt, FinalState, OpenTask, PastAttempt } from './task.ts';

/** A live attempt with what it belongs to. */
export interface Held {
  job: OpenJob;
  task: OpenTask;
  attempt: Attempt;
}

/** Owns the open jobs and tasks and their records. A closed one leaves memory. */
export class JobBook {
  readonly #jobs = new Map<JobId, OpenJob>();
  #changed = new Set<OpenJob>();

  constructor(
    private readonly context: Context,
    stored: OpenRecords,
  ) {
    for (const [key, record] of stored.openJob) {
      const progress = stored.openProgress.get(key);
      if (!progress) throw new Error(`job ${record.id} is stored without its progress`);
      this.#open(new OpenJob(record, progress, stored.openInputs.get(key) ?? []));
    }
    for (const task of stored.openTask.values()) this.#jobs.get(task.job)?.file(task);
  }

  get size(): number {
    return this.#jobs.size;
  }

  get(id: JobId): OpenJob | undefined {
    return this.#jobs.get(id);
  }

  all(): OpenJob[] {
    return [...this.#jobs.values()];
  }

  *liveAttempts(): Generator<Held> {
    for (const job of this.#jobs.values()) {
      for (const task of job.tasks.values()) {
        for (const attempt of task.attempts) yield { job, task, attempt };
      }
    }
  }

  add(spec: JobSpec, taskInputs: TaskInputs[]): JobId {
    const record: JobRecord = { id: this.context.nextJob(), submittedAt: this.context.now.wallMs, ...spec };
    record.indices = normaliseRanges(spec.indices);
    const job = new OpenJob(record, newProgress(countIndices(record.indices)), taskInputs);
    this.#open(job);
    this.context.put('openJob', jobKey(record.id), record);
    if (taskInputs.length > 0) this.context.put('openInputs', jobKey(record.id), taskInputs);
    this.#saveProgress(job);
    return record.id;
  }

  save(job: OpenJob, task: OpenTask): void {
    job.file(task);
    this.context.put('openTask', taskKey(task.job, task.index), task);
    this.#saveProgress(job);
  }

  close(job: OpenJob, task: OpenTask, state: FinalState, decidedBy?: PastAttempt): void {
    const { closed, sites, causes } = job.progress;
    const cause = state === 'cancelled' || !decidedBy ? 'cancelled' : decidedBy.outcome.cause;
    closed[state]++;
    causes[cause] = (causes[cause] ?? 0) + 1;
    if (decidedBy) sites[decidedBy.site] = (sites[decidedBy.site] ?? 0) + 1;

    job.unfile(task);
    const key = taskKey(task.job, task.index);
    const { index, history } = task;
    this.context.delete('openTask', key);
    this.context.put('closedTask', key, {
      job: task.job,
      index,
      state,
      history,
      decidedBy: decidedBy?.id.serial,
    });
    this.#saveProgress(job);
  }

  /** Closes the untouched tasks, all at once, and lets no other be placed again. */
  markCancelled(job: OpenJob): void {
    const { progress, untouched } = job;
    progress.closed.cancelled += untouched;
    if (untouched > 0) progress.causes.cancelled = (progress.causes.cancelled ?? 0) + untouched;
    progress.cancelled = true;
    this.#saveProgress(job);
  }

  /** The jobs that changed since the last call, closed ones included. */
  takeChanged(): OpenJob[] {
    if (this.#changed.size === 0) return [];
    const changed = [...this.#changed];
    // Not `clear`: in V8 a long-lived set's old tables keep what they held until a full collection.
    this.#changed = new Set();
    return changed;
  }

  #open(job: OpenJob): void {
    this.#jobs.set(job.record.id, job);
    this.#changed.add(job);
  }

  #saveProgress(job: OpenJob): void {
    const { record, progress, taskInputs } = job;
    const key = jobKey(record.id);
    this.#changed.add(job);
    if (closedCount(progress) < progress.total) {
      this.context.put('openProgress', key, progress);
      return;
    }
    progress.finishedAt = this.context.now.wallMs;
    this.#jobs.delete(record.id);
    for (const table of ['openJob', 'openProgress', 'openInputs'] as const) this.context.delete(table, key);
    this.context.put('closedJob', key, { record, progress });
    if (taskInputs.length > 0) this.context.put('closedInputs', key, taskInputs);
  }
}
