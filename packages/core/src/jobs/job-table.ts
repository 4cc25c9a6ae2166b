import type { SiteId } from '@intertie/protocol';
import type { Context, Stored } from '../context/context.ts';
import { firstItems, getOrCreate } from '../util/collections.ts';
import type { FeedFailure } from './feeding.ts';
import { countIndices, normaliseRanges } from './index-set.ts';
import {
  closedCount,
  hasEnded,
  type JobId,
  type JobRecord,
  type JobSpec,
  jobKey,
  jobState,
  newProgress,
  type Progress,
  type TaskInputs,
  taskKey,
} from './job.ts';
import { JobIndex, type JobIndexArchive } from './job-index.ts';
import { OpenJob } from './open-job.ts';
import type { ResultTotals } from './result-totals.ts';
import {
  type Attempt,
  type ClosedTask,
  decidingAttempt,
  type FinalState,
  type OpenTask,
  type PastAttempt,
} from './task.ts';

export interface LiveAttempt {
  job: OpenJob;
  task: OpenTask;
  attempt: Attempt;
}

export function newJob(id: JobId, submittedAt: number, spec: JobSpec, taskInputs: TaskInputs[]): OpenJob {
  const record: JobRecord = { id, submittedAt, ...spec };
  record.indices = normaliseRanges(spec.indices);
  const progress = newProgress(countIndices(record.indices));
  if (spec.after) progress.awaits = spec.after.map(({ job }) => job);
  return new OpenJob(record, progress, taskInputs);
}

export type JobTables = {
  openJob: JobRecord;
  openProgress: Progress;
  openInputs: TaskInputs[];
  openTask: OpenTask;
};
export type JobArchive = {
  closedJob: { record: JobRecord; progress: Progress };
  closedInputs: TaskInputs[];
  closedTask: ClosedTask;
};

/** Owns the open jobs and tasks, and their records. A job or task leaves memory when it closes. */
export class JobTable {
  readonly #jobs = new Map<JobId, OpenJob>();
  /** The jobs that wait for each job. */
  readonly #dependants = new Map<JobId, Set<OpenJob>>();
  readonly #index: JobIndex;
  #changed = new Set<OpenJob>();
  readonly #tasks = { open: 0, running: 0 };
  #newestId = 0;

  constructor(
    private readonly context: Context<JobTables & JobArchive & JobIndexArchive>,
    private readonly results: ResultTotals,
    stored: Stored<JobTables>,
  ) {
    for (const [key, record] of stored.openJob) {
      const progress = stored.openProgress.get(key);
      if (!progress) throw new Error(`job ${record.id} is stored without its progress`);
      this.#open(new OpenJob(record, progress, stored.openInputs.get(key) ?? []));
    }
    for (const task of stored.openTask.values()) this.#jobs.get(task.job)?.track(task);
    for (const { progress } of this.#jobs.values()) {
      this.#tasks.open += progress.total - closedCount(progress);
      this.#tasks.running += progress.running;
    }
    this.#index = new JobIndex(context, this.#jobs.values());
  }

  get size(): number {
    return this.#jobs.size;
  }

  /** No open job has a higher id. */
  get newestId(): JobId {
    return this.#newestId;
  }

  /** Counts over all open jobs. They are kept as running totals, since the dashboard asks every few seconds. */
  get tasks(): { waiting: number; running: number } {
    const { open, running } = this.#tasks;
    return { waiting: open - running, running };
  }

  get(id: JobId): OpenJob | undefined {
    return this.#jobs.get(id);
  }

  all(): OpenJob[] {
    return [...this.#jobs.values()];
  }

  oldest(count: number): OpenJob[] {
    return firstItems(this.#jobs.values(), count);
  }

  *liveAttempts(): Generator<LiveAttempt> {
    for (const job of this.#jobs.values()) {
      for (const task of job.tasks.values()) {
        for (const attempt of task.attempts) yield { job, task, attempt };
      }
    }
  }

  add(spec: JobSpec, taskInputs: TaskInputs[]): JobId {
    const job = newJob(this.context.nextJob(), this.context.now.wallMs, spec, taskInputs);
    this.#tasks.open += job.progress.total;
    this.#store(job);
    return job.record.id;
  }

  /** The job must wait for no other job and have no placed task, so that nothing refers to the old object. */
  replace(job: OpenJob, record: JobRecord, taskInputs: TaskInputs[]): void {
    this.#changed.delete(job);
    this.#store(new OpenJob(record, job.progress, taskInputs));
  }

  /** Fails all the tasks of a job that cannot be given its inputs. */
  failForInputs(job: OpenJob, failure: FeedFailure): void {
    const { progress } = job;
    this.#tasks.open -= progress.total - closedCount(progress);
    progress.closed.failed = progress.total;
    progress.causes[failure.cause] = progress.total;
    progress.unfed = failure;
    progress.cancelled = true;
    this.#saveProgress(job);
  }

  save(job: OpenJob, task: OpenTask): void {
    this.#tasks.running -= job.progress.running;
    job.track(task);
    this.#tasks.running += job.progress.running;
    this.context.put('openTask', taskKey(task.job, task.index), task);
    this.#saveProgress(job);
  }

  close(job: OpenJob, task: OpenTask, state: FinalState, decidedBy?: PastAttempt): void {
    const { closed, sites, causes } = job.progress;
    const cause = state === 'cancelled' ? state : (decidedBy?.outcome.cause ?? 'vanished');
    closed[state]++;
    this.results.charge(job.record, job.progress, task);
    causes[cause] = (causes[cause] ?? 0) + 1;
    if (decidedBy) sites[decidedBy.site] = (sites[decidedBy.site] ?? 0) + 1;

    this.#tasks.open--;
    this.#tasks.running -= job.progress.running;
    job.untrack(task);
    this.#tasks.running += job.progress.running;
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

  /** Closes the job's untouched tasks as lost. They may have run, though the store has no trace of that. */
  markUntouchedLost(job: OpenJob): void {
    const { progress, indices, untouched } = job;
    if (progress.awaits?.length) Object.assign(progress, { awaits: [], cancelled: true });
    for (let left = untouched; left > 0; left--)
      this.close(job, job.touch(indices.at(progress.touched)), 'lost');
  }

  /** Takes back a task's success. The caller saves or closes the task. */
  reopen(job: OpenJob, closed: ClosedTask): void {
    const { progress } = job;
    const site = decidingAttempt(closed)?.site;
    progress.closed.succeeded--;
    uncount(progress.causes, 'completed');
    if (site) uncount(progress.sites, site);
    this.results.refund(job.record, progress, closed);
    this.#tasks.open++;
    this.context.delete('closedTask', taskKey(closed.job, closed.index));
  }

  /** Under --verify: marks an outvoted site. The job stays open until the results that rest on it are rechecked. */
  markCaught(job: OpenJob, site: SiteId): void {
    const { progress } = job;
    if (progress.caught?.includes(site)) return;
    progress.caught = [...(progress.caught ?? []), site];
    if (progress.caught.some((each) => progress.sites[each])) progress.recheckFrom = 0;
    this.#saveProgress(job);
  }

  /** Trusts the site's results again, unless the job's recheck is still in progress. */
  clearCaught(job: OpenJob, site: SiteId): void {
    const { progress } = job;
    if (!progress.caught?.includes(site) || progress.recheckFrom !== undefined) return;
    progress.caught = progress.caught.filter((each) => each !== site);
    this.#saveProgress(job);
  }

  /** Saves the position of the recheck. With no index, the recheck is over. */
  recheckFrom(job: OpenJob, index: number | undefined): void {
    job.progress.recheckFrom = index;
    this.#saveProgress(job);
  }

  /** Closes all the untouched tasks at once, and stops the others from being placed again. */
  markCancelled(job: OpenJob): void {
    const { progress, untouched } = job;
    progress.closed.cancelled += untouched;
    this.#tasks.open -= untouched;
    const cause = progress.failedDependency === undefined ? 'cancelled' : 'dependency-failed';
    if (untouched > 0) progress.causes[cause] = (progress.causes[cause] ?? 0) + untouched;
    progress.awaits &&= [];
    progress.cancelled = true;
    this.#saveProgress(job);
  }

  /** The jobs that changed since the last call, closed ones included. */
  takeChanged(): OpenJob[] {
    if (this.#changed.size === 0) return [];
    // The set grows as it is walked, so a chain of any length is settled without recursion.
    if (this.#dependants.size > 0) for (const job of this.#changed) this.#settleDependants(job);
    const changed = [...this.#changed];
    // Replace the set, because after `clear` V8 keeps a long-lived set's old contents until a full collection.
    this.#changed = new Set();
    return changed;
  }

  #store(job: OpenJob): void {
    const { record, taskInputs } = job;
    this.#open(job);
    this.context.put('openJob', jobKey(record.id), record);
    if (taskInputs.length > 0) this.context.put('openInputs', jobKey(record.id), taskInputs);
    this.#saveProgress(job);
  }

  #open(job: OpenJob): void {
    this.#jobs.set(job.record.id, job);
    this.#newestId = Math.max(this.#newestId, job.record.id);
    this.#changed.add(job);
    for (const awaited of job.progress.awaits ?? [])
      getOrCreate(this.#dependants, awaited, () => new Set()).add(job);
  }

  #settleDependants({ record: { id }, progress: ending }: OpenJob): void {
    if (ending.finishedAt === undefined) return;
    for (const job of this.#dependants.get(id) ?? []) {
      const { record, progress } = job;
      if (progress.cancelled) continue;
      progress.awaits = progress.awaits?.filter((awaited) => awaited !== id);
      // Move the job to the end of the set, so that its own dependants are settled even if it was already visited.
      this.#changed.delete(job);
      if (jobState(ending) !== 'succeeded' && record.after?.some((on) => on.job === id && on.mustSucceed)) {
        progress.failedDependency = id;
        this.markCancelled(job);
      } else this.#saveProgress(job);
    }
    this.#dependants.delete(id);
  }

  #saveProgress(job: OpenJob): void {
    const { record, progress, taskInputs } = job;
    const key = jobKey(record.id);
    this.#changed.add(job);
    this.#index.update(job);
    if (!hasEnded(progress)) {
      this.context.put('openProgress', key, progress);
      return;
    }
    progress.finishedAt = this.context.now.wallMs;
    progress.finishedAtUptimeMs = this.context.uptimeMs;
    this.#jobs.delete(record.id);
    for (const table of ['openJob', 'openProgress', 'openInputs'] as const) this.context.delete(table, key);
    this.context.put('closedJob', key, { record, progress });
    if (taskInputs.length > 0) this.context.put('closedInputs', key, taskInputs);
  }
}

function uncount<Key extends string>(counts: Partial<Record<Key, number>>, key: Key): void {
  const left = (counts[key] ?? 0) - 1;
  if (left > 0) counts[key] = left;
  else delete counts[key];
}
