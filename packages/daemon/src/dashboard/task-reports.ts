import type { Page, PredictionInfo, TaskInfo, TaskSearch } from '@intertie/api';
import { type JobId, jobKey } from '@intertie/core';
import type { SiteNames } from '../jobs/describe/job.ts';
import { describeTask } from '../jobs/describe/task.ts';
import { findJob, findPlainJob } from '../jobs/lookup.ts';
import {
  type JobReader,
  partsOf,
  type StoredJob,
  type StoredTask,
  successfulAttemptOf,
} from '../store/job-reader.ts';
import type { Caller } from '../users/caller.ts';
import { searchTasks } from './task-search.ts';

const RECENT_JOBS = 50;
const MAX_PREDICTIONS = 500;

/** The dashboard's views of tasks: those that run or have failed, and predicted against actual runtimes. */
export class TaskReports {
  constructor(
    private readonly reader: JobReader,
    private readonly names: SiteNames,
  ) {}

  async search(caller: Caller, id: string, query: TaskSearch): Promise<Page<TaskInfo>> {
    const job = await findPlainJob(this.reader, caller, id);
    const { items, next } = await searchTasks(this.reader, job, query);
    const cellsOf = await this.reader.cells(job);
    return { items: items.map((task) => describeTask(job, task, cellsOf(task.index), this.names)), next };
  }

  async recentPredictions({ user, isAdmin }: Caller): Promise<PredictionInfo[]> {
    const { items } = await this.reader.listing({ owner: isAdmin ? undefined : user }, RECENT_JOBS);
    return this.#predictionsOf(items.flatMap(partsOf));
  }

  async jobPredictions(caller: Caller, id: string): Promise<PredictionInfo[]> {
    return this.#predictionsOf(partsOf(await findJob(this.reader, caller, id)));
  }

  /** Jobs share the limit equally, so that a large array cannot hide the rest. Small jobs pass on their unused share. */
  async #predictionsOf(jobs: StoredJob[]): Promise<PredictionInfo[]> {
    const successes = ({ progress }: StoredJob): number => progress.closed.succeeded;
    const smallestFirst = jobs.filter(successes).sort((a, b) => successes(a) - successes(b));
    const predictions: PredictionInfo[] = [];
    for (const [done, job] of smallestFirst.entries()) {
      const share = Math.floor((MAX_PREDICTIONS - predictions.length) / (smallestFirst.length - done));
      // The tasks with the highest indices usually ended last.
      const { id } = job.record;
      const range = { gte: `${jobKey(id)}/`, lte: `${jobKey(id)}/~`, limit: share, reverse: true };
      const latest = await this.reader.tasksIn('closed', range);
      predictions.push(...latest.flatMap((task) => this.#predictionOf(id, task) ?? []));
    }
    return predictions;
  }

  #predictionOf(job: JobId, task: StoredTask): PredictionInfo | undefined {
    // The runtime of a task that failed says nothing about how long it would have taken.
    const attempt = successfulAttemptOf(task);
    const forecast = attempt?.decision.candidates.find(({ site }) => site === attempt.site);
    if (!attempt || !forecast) return undefined;
    return {
      job: String(job),
      index: task.index,
      site: this.names.nameOf(attempt.site),
      predictedMs: forecast.runtimeMs,
      actualMs: attempt.outcome.runtimeMs,
      basis: forecast.basis,
    };
  }
}
