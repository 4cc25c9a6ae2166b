import type { RerunRequest } from '@intertie/api';
import { UserError } from '@intertie/common';
import {
  countIndices,
  type Dependency,
  type JobId,
  type JobQueries,
  type JobRecord,
  type ModularSpec,
  type PreparedJob,
  rangesOf,
  type TaskInputs,
} from '@intertie/core';
import type { BlobStores } from '@intertie/files';
import type { Work } from '@intertie/protocol';
import pLimit from 'p-limit';
import type { JobReader, StoredJob, StoredModularJob, StoredTask } from '../../store/job-reader.ts';
import type { UserUploads } from '../../uploads/user-uploads.ts';
import type { Caller } from '../../users/caller.ts';
import { RequestError } from '../../util/request-error.ts';
import { findJob } from '../lookup.ts';
import { hasMissingInputs, hasMissingResults, takesMissingOutputs } from '../results/missing-files.ts';
import { sourcesOf } from './from-jobs.ts';

const CONCURRENT_CHECKS = 16;
const PAGE_TASKS = 10_000;

/** Prepares a new job from the tasks that did not succeed or whose results are gone. They keep their indices and inputs. */
export class RerunBuilder {
  constructor(
    private readonly reader: JobReader,
    private readonly queries: JobQueries,
    private readonly blobStores: BlobStores,
    private readonly uploads: UserUploads,
  ) {}

  async build(caller: Caller, id: string, changes: RerunRequest): Promise<PreparedJob | ModularSpec> {
    const job = await findJob(this.reader, caller, id);
    if ('modules' in job) return this.#buildModular(job, changes);
    const { record } = job;
    if (record.partOf !== undefined)
      throw new UserError(`Job ${record.id} is a module of job ${record.partOf}. Rerun that one.`);
    if (record.work.traced)
      throw new UserError(
        `Job ${record.id} is a copy of a Slurm job, and nothing would deliver its result. Submit the script again.`,
      );
    const rerun = await this.#buildPlain(job, changes);
    if (rerun) return rerun;
    const remark = record.atMostOnce
      ? ' Under --at-most-once a task that succeeded never runs again, even if its files are gone.'
      : '';
    throw new UserError(nothingToRerun(record.id) + remark);
  }

  /** The new job still takes the outputs of the tasks that succeeded. Its site is chosen again. */
  async #buildModular({ record, modules }: StoredModularJob, changes: RerunRequest): Promise<ModularSpec> {
    const { id, name, owner, objective } = record;
    if (modules.some(({ progress }) => progress.finishedAt === undefined))
      throw new UserError(
        `Job ${id} is not over, and a modular job is rerun as a whole. Wait for it, or cancel it.`,
      );
    const reruns: PreparedJob[] = [];
    const withoutSuccess = new Set<JobId>();
    for (const [position, module] of modules.entries()) {
      const rerun = await this.#buildPlain(module, changes);
      if (!rerun) continue;
      if (countIndices(rerun.spec.indices) === module.progress.total) withoutSuccess.add(module.record.id);
      reruns.push({ ...rerun, spec: { ...rerun.spec, sites: record.modules[position]?.sites } });
    }
    for (const { spec } of reruns) {
      spec.takes = spec.takes?.map((feed) => ({
        ...feed,
        jobs: feed.jobs.filter((job) => !withoutSuccess.has(job)),
      }));
      if (await takesMissingOutputs(this.reader, this.blobStores, spec.takes))
        throw filesGone(`the outputs that module ${spec.name} takes`);
    }
    if (reruns.length === 0) throw new UserError(nothingToRerun(id));
    return { name, owner, objective, modules: reruns };
  }

  /** Returns undefined if no task needs to run again. */
  async #buildPlain(job: StoredJob, changes: RerunRequest): Promise<PreparedJob | undefined> {
    const { id, submittedAt, ...spec } = job.record;
    const { indices, taskInputs } = await this.#tasksToRerun(job);
    if (indices.length === 0) return undefined;
    // A rerun uploads nothing, but it produces more results.
    await this.uploads.checkSpace(spec.work.owner, 0);
    if (await hasMissingInputs(this.blobStores, spec.work, taskInputs)) throw filesGone("the job's inputs");
    // A job that has had its inputs keeps them, and needs the jobs of --from-job no more.
    const sources = await sourcesOf(this.reader, (spec.takes && spec.fromJobs) ?? []);
    const named = spec.follows ?? spec.after?.filter(({ module }) => !module) ?? [];
    const after = [...(await this.#stillAwaited(named)), ...sources.awaited];
    const links = {
      rerunOf: id,
      after: after.length > 0 ? after : undefined,
      takes: spec.takes && [...spec.takes.filter(({ module }) => module !== undefined), ...sources.takes],
      follows: await this.#stillFollowed(job.record),
      refresh: spec.refresh && { sentAt: submittedAt, ...spec.refresh, isDue: true },
    };
    const work = changedWork(spec.work, changes);
    return { spec: { ...spec, ...links, work, indices: rangesOf(indices) }, taskInputs };
  }

  /** A rerun waits only for open jobs and their reruns. By rerunning, the user says that earlier failures are fixed. */
  async #stillAwaited(named: Dependency[]): Promise<Dependency[]> {
    const open: Dependency[] = [];
    for (const { job, mustSucceed } of named) {
      const runs = [job];
      for (const run of runs) runs.push(...(await this.reader.rerunsOf(run)));
      for (const run of runs) if (this.queries.isOpen(run)) open.push({ job: run, mustSucceed });
    }
    return open;
  }

  /** Once a job has received the earlier jobs' outputs, those jobs may be removed, so its rerun must not require them. */
  async #stillFollowed({ follows, refresh }: JobRecord): Promise<Dependency[] | undefined> {
    if (!follows || refresh?.isDue !== false) return follows;
    const stored = await pLimit(CONCURRENT_CHECKS).map(follows, ({ job }) => this.reader.job(job));
    return follows.filter((_, at) => stored[at]);
  }

  async #tasksToRerun(job: StoredJob): Promise<{ indices: number[]; taskInputs: TaskInputs[] }> {
    const ownInputs = await this.reader.taskInputs(job.record.id);
    const indices: number[] = [];
    const taskInputs: TaskInputs[] = [];
    for (let from = 0; from < job.progress.total; from += PAGE_TASKS) {
      const tasks = await this.reader.tasks(job, from, PAGE_TASKS);
      const isMissing = job.record.atMostOnce
        ? []
        : await pLimit(CONCURRENT_CHECKS).map(tasks, (task) => hasMissingResults(this.blobStores, task));
      for (const [offset, task] of tasks.entries()) {
        if (!endedWithoutSuccess(task) && !isMissing[offset]) continue;
        indices.push(task.index);
        const own = ownInputs[from + offset];
        if (own) taskInputs.push(own);
      }
    }
    return { indices, taskInputs };
  }
}

function filesGone(which: string): RequestError {
  const message = `The site no longer has ${which}, as after a restore from a backup without files.`;
  return new RequestError('gone', `${message} Submit the job again.`);
}

function nothingToRerun(id: JobId): string {
  return `No task of job ${id} has failed, so there is nothing to run again.`;
}

function endedWithoutSuccess(stored: StoredTask): boolean {
  if (stored.kind === 'closed') return stored.task.state !== 'succeeded';
  return stored.kind === 'untouched' && stored.cancelled;
}

function changedWork(work: Work, { memoryBytes, ...options }: RerunRequest): Work {
  const { needs } = work;
  // A request gives the memory of each rank, but the core counts the total of all ranks.
  const totalBytes = memoryBytes === undefined ? needs.memoryBytes : memoryBytes * (needs.ranks ?? 1);
  return { ...work, ...options, interactive: undefined, needs: { ...needs, memoryBytes: totalBytes } };
}
