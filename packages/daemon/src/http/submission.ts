import { basename } from 'node:path';
import { formatDuration, type ParsedJobRequest, type RerunRequest, UserError } from '@intertie/api';
import {
  countIndices,
  type Dependency,
  type Estimate,
  type JobId,
  type JobSpec,
  jobState,
  normaliseRanges,
  rangesOf,
  type TaskInputs,
} from '@intertie/core';
import {
  type FileSet,
  findClash,
  LIMITS,
  type ManifestEntry,
  parentsOf,
  pathProblem,
  type SiteId,
} from '@intertie/protocol';
import pLimit from 'p-limit';
import { THIS_PLATFORM } from '../config/schema.ts';
import { encodeSet, shelveSet } from '../staging/manifests.ts';
import type { StoredJob } from '../store/job-reader.ts';
import { logFilesProblem } from './log-files.ts';
import { jobOf } from './lookup.ts';
import type { Services } from './services.ts';

const MANIFESTS_AT_ONCE = 16;
const PAGE_TASKS = 10_000;

/** Turns requests into the core's jobs. A job is accepted only once all its files are durable. */
export class Submission {
  constructor(private readonly services: Services) {}

  /** All that can be judged without the files. */
  async check(request: ParsedJobRequest, owner: string): Promise<JobSpec> {
    const spec = this.#specOf(request, owner);
    const reason = this.services.engine.gateway.view.reasonToRefuse(spec, request.taskInputs);
    if (reason) throw new UserError(reason);
    const after = [
      ...request.after.map((id) => ({ job: Number(id), mustSucceed: true })),
      ...request.afterAny.map((id) => ({ job: Number(id), mustSucceed: false })),
    ];
    return { ...spec, after: await this.#stillOpen(after, owner) };
  }

  async estimate(request: ParsedJobRequest, owner: string): Promise<Estimate> {
    const spec = await this.check(request, owner);
    checkTaskInputs(request);
    const setOf = (files: ManifestEntry[]): FileSet | undefined =>
      files.length > 0 ? encodeSet(files).set : undefined;
    const work = { ...spec.work, inputs: setOf(request.inputs) };
    // Only the next task's own inputs bear on a forecast.
    const taskInputs = request.taskInputs.slice(0, 1).map(({ files }) => ({ inputs: setOf(files) }));
    const estimate = await this.services.engine.request(({ view }) =>
      view.estimate({ ...spec, work }, taskInputs),
    );
    if (estimate) return estimate;
    throw new UserError('No site that could run this job is connected just now. See `intertie peers`.');
  }

  async submit(request: ParsedJobRequest, owner: string): Promise<JobId> {
    const spec = await this.check(request, owner);
    checkTaskInputs(request);
    const shelf = this.services.shelves.inputs({ kind: 'user', name: owner });
    const files = [...request.inputs, ...request.taskInputs.flatMap((task) => task.files)];
    const [missing] = await shelf.lacking(files.flatMap(({ content }) => content ?? []));
    if (missing)
      throw new UserError(`You have not uploaded the input with the hash ${missing.hash}. Upload it first.`);

    const inputs = await shelveSet(shelf, request.inputs);
    const taskInputs = await pLimit(MANIFESTS_AT_ONCE).map(request.taskInputs, async ({ item, files }) => ({
      item,
      inputs: await shelveSet(shelf, files),
    }));
    if (files.length > 0) await shelf.sync();
    return this.#accept({ ...spec, work: { ...spec.work, inputs } }, taskInputs);
  }

  /** A new job of the tasks that did not succeed, with the same indices and inputs. */
  async rerun(job: StoredJob, changes: RerunRequest): Promise<JobId> {
    const { reader } = this.services;
    const { id, submittedAt: _, ...spec } = job.record;
    const ownInputs = await reader.taskInputs(id);
    const indices: number[] = [];
    const taskInputs: TaskInputs[] = [];
    for (let from = 0; from < job.progress.total; from += PAGE_TASKS) {
      for (const [offset, task] of (await reader.tasks(job, from, PAGE_TASKS)).entries()) {
        const failed =
          task.kind === 'closed'
            ? task.task.state !== 'succeeded'
            : task.kind === 'untouched' && task.cancelled;
        const own = ownInputs[from + offset];
        if (failed) indices.push(task.index);
        if (failed && own) taskInputs.push(own);
      }
    }
    if (indices.length === 0)
      throw new UserError(`No task of job ${id} has failed, so there is nothing to run again.`);
    const { needs, timeLimitMs } = spec.work;
    const work = {
      ...spec.work,
      interactive: undefined,
      needs: {
        ...needs,
        memoryBytes:
          changes.memoryBytes === undefined ? needs.memoryBytes : changes.memoryBytes * (needs.ranks ?? 1),
      },
      timeLimitMs: changes.timeLimitMs ?? timeLimitMs,
    };
    // A rerun is the user's word that what it waited for has been put right.
    const after = spec.after?.filter(({ job }) => this.services.engine.gateway.view.isOpen(job));
    return this.#accept({ ...spec, work, after, indices: rangesOf(indices) }, taskInputs);
  }

  async #accept(spec: JobSpec, taskInputs: TaskInputs[]): Promise<JobId> {
    const { engine } = this.services;
    const result = await engine.request((gateway) =>
      spec.after?.some(({ job }) => !gateway.view.isOpen(job)) ? undefined : gateway.submit(spec, taskInputs),
    );
    // One has ended since we looked, and by now the store says how.
    if (!result)
      return this.#accept(
        { ...spec, after: await this.#stillOpen(spec.after ?? [], spec.work.owner) },
        taskInputs,
      );
    if (result.kind === 'refused') throw new UserError(result.reason);
    return result.job;
  }

  /** The core knows only open jobs, so those that have ended are judged here. */
  async #stillOpen(after: Dependency[], user: string): Promise<Dependency[] | undefined> {
    if (after.length > LIMITS.dependencies)
      throw new UserError(`A job can wait for at most ${LIMITS.dependencies} others. Name fewer.`);
    const open: Dependency[] = [];
    for (const dependency of after) {
      const { progress } = await jobOf(this.services.reader, {
        params: { id: String(dependency.job) },
        user,
      });
      if (progress.finishedAt === undefined) open.push(dependency);
      else if (dependency.mustSucceed && jobState(progress) !== 'succeeded') {
        throw new UserError(
          `Job ${dependency.job} has ended and did not succeed, so this one could never start. Rerun it, and wait for the new job.`,
        );
      }
    }
    return open.length > 0 ? open : undefined;
  }

  #specOf(request: ParsedJobRequest, owner: string): JobSpec {
    const { command, env, outputs, timeLimitMs, cpus, gpus, memoryBytes = 0, tags } = request;
    const { indices, concurrency, deadlineMs, retries, atMostOnce, ranks, logFiles } = request;
    if (request.interactive && countIndices(indices) > 1)
      throw new UserError('Only a job of one task can be interactive.');
    const problem = logFiles && logFilesProblem(logFiles);
    if (problem) throw new UserError(problem);
    if (Math.max(timeLimitMs ?? 0, deadlineMs ?? 0) > LIMITS.durationMs) {
      throw new UserError(
        `--time and --deadline can be at most ${formatDuration(LIMITS.durationMs)}. Lower them.`,
      );
    }
    // A program built for one platform rarely runs on another, so leaving it takes a word.
    const platform =
      request.platform ??
      this.services.engine.gateway.view.profile().nodeClasses[0]?.platform ??
      THIS_PLATFORM;
    const needs = {
      cpus: ranks * cpus,
      gpus: ranks * gpus,
      memoryBytes: ranks * memoryBytes,
      ranks: ranks > 1 ? ranks : undefined,
      tags,
      platform: platform === 'any' ? undefined : platform,
    };
    const name = request.name ?? basename(command[0] ?? '').slice(0, 60);
    const work = {
      owner,
      command,
      env,
      outputs,
      timeLimitMs,
      needs,
      interactive: request.interactive || undefined,
    };
    return {
      name,
      work,
      indices,
      concurrency,
      deadlineMs,
      retries,
      atMostOnce,
      logFiles,
      objective: request.objective === 'time' ? undefined : request.objective,
      minReliability: request.minReliability,
      failuresPerHour: request.failuresPerHour,
      verify: request.verify,
      sites: this.#sitesOf(request),
    };
  }

  #sitesOf({ sites, localOnly }: ParsedJobRequest): SiteId[] | undefined {
    const { self, engine } = this.services;
    const { members } = engine.gateway;
    if (localOnly && sites)
      throw new UserError('--local-only and --sites contradict each other. Give one of them.');
    if (localOnly) return [self];
    return (
      sites &&
      [...new Set(sites)].map((name) => {
        const site = members.siteNamed(name);
        if (site) return site;
        const known = [members.nameOf(self), ...members.all().map((member) => member.name)];
        throw new UserError(
          `No site is called ${JSON.stringify(name)}. Choose from: ${known.slice(0, 30).join(', ')}.`,
        );
      })
    );
  }
}

function checkTaskInputs({ indices, inputs, taskInputs }: ParsedJobRequest): void {
  if (taskInputs.length > 0 && taskInputs.length !== countIndices(normaliseRanges(indices))) {
    throw new UserError('taskInputs must be empty, or have one entry for each task.');
  }
  // What each path is among the shared inputs, so that no task is compared with them all.
  const shared = new Map<string, ManifestEntry>();
  for (const entry of inputs) {
    for (const path of parentsOf(entry.path)) shared.set(path, { path, executable: false });
    shared.set(entry.path, entry);
  }
  for (const { item, files } of taskInputs) {
    const problem = item === undefined ? undefined : pathProblem(item);
    if (problem)
      throw new UserError(
        `The item ${JSON.stringify(item)} ${problem}. Give a path within the task's directory.`,
      );
    const touched = new Set(files.flatMap(({ path }) => [...parentsOf(path), path]));
    const clash = findClash([...files, ...[...touched].flatMap((path) => shared.get(path) ?? [])]);
    if (clash !== undefined)
      throw new UserError(`${JSON.stringify(clash)} names two inputs of one task. Give it once.`);
  }
}
