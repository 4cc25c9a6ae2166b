import type { Explanation, JobInfo, jobsQuery, Page, SubmittedInfo, TaskInfo } from '@intertie/api';
import type { JobId, JobQueries, Notice, Sharing, WaitingTasks } from '@intertie/core';
import { pEvent } from 'p-event';
import type * as z from 'zod';
import type { Engine } from '../engine/engine.ts';
import {
  type AnyJob,
  type JobReader,
  openIdsOf,
  type PageRange,
  partsOf,
  type StoredJob,
} from '../store/job-reader.ts';
import type { Caller } from '../users/caller.ts';
import { describeFinishEstimate } from './describe/estimate.ts';
import { describeJob, type SiteNames } from './describe/job.ts';
import { describeModularJob } from './describe/modular.ts';
import { describeTask, explainTask } from './describe/task.ts';
import { describeWait } from './describe/wait.ts';
import { findJob, findTask, ownerToList, type TaskRef } from './lookup.ts';

/** With more open jobs than this, estimating a new job's end would double the cost of submitting it. */
const LONG_QUEUE_JOBS = 1_000;

/** Answers users' questions about their jobs and tasks. */
export class JobStatus {
  constructor(
    private readonly engine: Engine,
    private readonly reader: JobReader,
    private readonly queries: JobQueries,
    private readonly sharing: Sharing,
    private readonly names: SiteNames,
  ) {}

  async list(caller: Caller, query: z.output<typeof jobsQuery>): Promise<Page<JobInfo>> {
    const owner = ownerToList(caller, query.user);
    const { items, next } = await this.reader.listing({ owner, state: query.state }, query.limit, query.from);
    return { items: items.map((job) => this.summarise(job)), next };
  }

  /** Describes the job. If it is open, this first waits up to `waitMs` for it to end. */
  async describe(caller: Caller, id: string, waitMs = 0): Promise<JobInfo> {
    const job = await findJob(this.reader, caller, id);
    const open = openIdsOf(job);
    if (waitMs === 0 || open.length === 0) return this.#withForecast(job);
    await this.#untilEnded(open, waitMs);
    return this.describe(caller, id);
  }

  /** The reply to a submission, which also says which partners may receive the job. */
  async describeSubmitted(caller: Caller, id: JobId): Promise<SubmittedInfo> {
    const job = await findJob(this.reader, caller, id);
    const recipients = partsOf(job).map(({ record }) => this.sharing.recipientsOf(record));
    const peers = new Set(recipients.flatMap(({ peers }) => peers));
    const hasDeadline = partsOf(job).some(({ record }) => record.deadlineMs !== undefined);
    const isEstimated = hasDeadline || this.queries.openJobs <= LONG_QUEUE_JOBS;
    return {
      ...(isEstimated ? await this.#withForecast(job) : this.summarise(job)),
      recipients: [...peers].map((site) => this.names.nameOf(site)).sort(),
      laterRecipients: recipients.some(({ open }) => open),
    };
  }

  /** A summary leaves out when the job will end and why it waits, which cost too much to work out for a whole list. */
  summarise(job: AnyJob): JobInfo {
    return 'modules' in job ? describeModularJob(job, this.names) : describeJob(job, this.names);
  }

  async tasks(caller: Caller, id: string, { from, limit }: PageRange): Promise<Page<TaskInfo>> {
    const items: TaskInfo[] = [];
    let total = 0;
    for (const part of partsOf(await findJob(this.reader, caller, id))) {
      const cellsOf = await this.reader.cells(part);
      for (const task of await this.reader.tasks(part, Math.max(0, from - total), limit - items.length))
        items.push(describeTask(part, task, cellsOf(task.index), this.names));
      total += part.progress.total;
    }
    return { items, next: from + limit < total ? from + limit : null };
  }

  async explain(caller: Caller, ref: TaskRef): Promise<Explanation> {
    const { job, task } = await findTask(this.reader, caller, ref);
    const cells = (await this.reader.cells(job))(task.index);
    return this.engine.request(() => explainTask(job, task, cells, this.names, this.queries));
  }

  async #withForecast(job: AnyJob): Promise<JobInfo> {
    const { names, queries } = this;
    const info = this.summarise(job);
    const open = openIdsOf(job);
    if (open.length === 0) return info;
    const { byJob, overall } = await this.engine.read(() => queries.forecastsOf(open));
    const waitsOf = ({ record }: StoredJob): WaitingTasks[] => byJob.get(record.id)?.waits ?? [];
    const forecasts = partsOf(job).map((part) => {
      const estimate = byJob.get(part.record.id)?.prospect;
      return {
        prospect: estimate ? describeFinishEstimate(estimate) : null,
        waits: waitsOf(part).map((each) => describeWait(each, 'job', part, names, queries)),
      };
    });
    if (!info.modules) return { ...info, ...forecasts[0] };
    // A module that waits for another module of the same job does not explain why the whole job waits.
    const isInternal = ({ reason }: WaitingTasks): boolean =>
      reason.kind === 'dependency' && reason.jobs.every((id) => open.includes(id));
    return {
      ...info,
      prospect: overall ? describeFinishEstimate(overall) : null,
      waits: partsOf(job).flatMap((part) =>
        waitsOf(part)
          .filter((each) => !isInternal(each))
          .map((each) => describeWait(each, 'modular-job', part, names, queries)),
      ),
      modules: info.modules.map((module, at) => ({ ...module, ...forecasts[at] })),
    };
  }

  /** Resolves once the end of all the jobs is in the store, or after `waitMs`. */
  async #untilEnded(ids: JobId[], waitMs: number): Promise<void> {
    const isOpen = (): boolean => ids.some((id) => this.queries.isOpen(id));
    const filter = (notice: Notice): boolean =>
      notice.kind === 'job-changed' && ids.includes(notice.job) && !isOpen();
    const options = { filter, signal: AbortSignal.timeout(waitMs) };
    if (isOpen())
      await pEvent<'notice', Notice>(this.engine.notices, 'notice', options).catch(() => undefined);
    // The core's memory is one batch ahead of the store, and an empty request waits for that batch.
    if (!isOpen()) await this.engine.read(() => undefined);
  }
}
