import { type ParsedJobRequest, type RerunRequest, UserError } from '@intertie/api';
import {
  countIndices,
  type Dependency,
  type Estimate,
  type Gateway,
  type JobId,
  type JobSpec,
  jobState,
  type KeyedRequest,
  normaliseRanges,
  rangesOf,
  type Submitted,
  type TaskInputs,
} from '@intertie/core';
import {
  type FileSet,
  findClash,
  LIMITS,
  type ManifestEntry,
  parentsOf,
  pathProblem,
} from '@intertie/protocol';
import pLimit from 'p-limit';
import { encodeSet } from '../staging/manifests.ts';
import type { Shelf } from '../staging/shelf.ts';
import { hasGoneResults } from '../storage/gone-results.ts';
import { partsOf, type StoredJob } from '../store/job-reader.ts';
import { callerNamed } from './access.ts';
import { earlierJobOf } from './idempotency.ts';
import { bareSpecOf } from './job-spec.ts';
import { jobWithId } from './lookup.ts';
import type { Services } from './services.ts';

const CHECKS_AT_ONCE = 16;
const PAGE_TASKS = 10_000;

/** A job as the core takes it. */
export interface Prepared {
  spec: JobSpec;
  taskInputs: TaskInputs[];
}

/** Turns requests into the core's jobs. A job is accepted only once all its files are durable. */
export class Submission {
  constructor(private readonly services: Services) {}

  /** All that can be judged without the files. */
  async check(request: ParsedJobRequest, owner: string): Promise<JobSpec> {
    const spec = await this.specOf(request, owner);
    const reason = this.services.engine.gateway.view.reasonToRefuse(
      { ...spec, after: undefined },
      request.taskInputs,
    );
    if (reason) throw new UserError(reason);
    return spec;
  }

  async specOf(request: ParsedJobRequest, owner: string): Promise<JobSpec> {
    const after = [
      ...request.after.map((id) => ({ job: Number(id), mustSucceed: true })),
      ...request.afterAny.map((id) => ({ job: Number(id), mustSucceed: false })),
    ];
    return { ...bareSpecOf(request, owner, this.services), after: await this.#stillOpen(after, owner) };
  }

  async estimate(request: ParsedJobRequest, owner: string): Promise<Estimate> {
    return this.estimateOf(withInputSizes(await this.check(request, owner), request));
  }

  async estimateOf({ spec, taskInputs }: Prepared): Promise<Estimate> {
    const estimate = await this.services.engine.request(({ view }) => view.estimate(spec, taskInputs));
    if (estimate) return estimate;
    throw new UserError('No site that could run this job is connected just now. See `intertie peers`.');
  }

  async submit(request: ParsedJobRequest, owner: string, keyed?: KeyedRequest): Promise<JobId> {
    const spec = await this.check(request, owner);
    return this.services.storage.intake.submitting(owner, async (shelf) =>
      this.#acceptOne(await this.shelve(spec, request, shelf), keyed),
    );
  }

  /** Gives the job its inputs, and makes them durable. */
  async shelve(spec: JobSpec, request: ParsedJobRequest, shelf: Shelf): Promise<Prepared> {
    checkTaskInputs(request);
    const files = [...request.inputs, ...request.taskInputs.flatMap((task) => task.files)];
    const [missing] = await shelf.lacking(files.flatMap(({ content }) => content ?? []));
    if (missing)
      throw new UserError(`You have not uploaded the input with the hash ${missing.hash}. Upload it first.`);

    const lists = [request.inputs, ...request.taskInputs.map((task) => task.files)];
    const [inputs, ...own] = await this.services.storage.intake.shelveSets(spec.work.owner, shelf, lists);
    const taskInputs = request.taskInputs.map(({ item }, at) => ({ item, inputs: own[at] }));
    if (files.length > 0) await shelf.sync();
    return { spec: { ...spec, work: { ...spec.work, inputs } }, taskInputs };
  }

  async rerun(job: StoredJob, changes: RerunRequest, keyed?: KeyedRequest): Promise<JobId> {
    const { id, partOf } = job.record;
    if (partOf !== undefined) throw new UserError(`Job ${id} is a module of job ${partOf}. Rerun that one.`);
    const rest = await this.failedPart(job, changes);
    if (rest) return this.#acceptOne(rest, keyed);
    const unlessGone = job.record.atMostOnce
      ? ' Under --at-most-once a task that succeeded never runs again, even if its files are gone.'
      : '';
    throw new UserError(`No task of job ${id} has failed, so there is nothing to run again.${unlessGone}`);
  }

  /** A new job of the tasks that did not succeed or whose results are gone, with the same indices and inputs. */
  async failedPart(job: StoredJob, changes: RerunRequest): Promise<Prepared | undefined> {
    const { reader, shelves } = this.services;
    const { id, submittedAt: _, ...spec } = job.record;
    const ownInputs = await reader.taskInputs(id);
    const indices: number[] = [];
    const taskInputs: TaskInputs[] = [];
    for (let from = 0; from < job.progress.total; from += PAGE_TASKS) {
      const tasks = await reader.tasks(job, from, PAGE_TASKS);
      const gone = spec.atMostOnce
        ? []
        : await pLimit(CHECKS_AT_ONCE).map(tasks, (task) => hasGoneResults(shelves, task));
      for (const [offset, task] of tasks.entries()) {
        const failed =
          task.kind === 'closed'
            ? task.task.state !== 'succeeded' || gone[offset]
            : task.kind === 'untouched' && task.cancelled;
        const own = ownInputs[from + offset];
        if (failed) indices.push(task.index);
        if (failed && own) taskInputs.push(own);
      }
    }
    if (indices.length === 0) return undefined;
    await this.services.storage.intake.checkRerun(spec.work, taskInputs);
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
    return { spec: { ...spec, work, after, indices: rangesOf(indices) }, taskInputs };
  }

  /** Calls `submit` once every job that `parts` still wait for is known to be open. */
  async accept(
    parts: Prepared[],
    keyed: KeyedRequest | undefined,
    submit: (gateway: Gateway, parts: Prepared[]) => Submitted,
  ): Promise<JobId> {
    const awaited = parts.flatMap(({ spec }) => spec.after ?? []);
    const result = await this.services.engine.request((gateway): Submitted | undefined => {
      // A repeat may have overtaken this request while its files were being shelved.
      const earlier = earlierJobOf(keyed, gateway);
      if (earlier !== undefined) return { kind: 'accepted', job: earlier };
      if (!awaited.every(({ job }) => gateway.view.isOpen(job))) return undefined;
      const submitted = submit(gateway, parts);
      if (keyed && submitted.kind === 'accepted') gateway.receipts.add(keyed, submitted.job);
      return submitted;
    });
    if (result?.kind === 'accepted') return result.job;
    if (result) throw new UserError(result.reason);
    // One has ended since we looked, and by now the store says how.
    const updated = parts.map(async ({ spec, taskInputs }) => ({
      spec: { ...spec, after: await this.#stillOpen(spec.after ?? [], spec.work.owner) },
      taskInputs,
    }));
    return this.accept(await Promise.all(updated), keyed, submit);
  }

  #acceptOne(job: Prepared, keyed?: KeyedRequest): Promise<JobId> {
    return this.accept([job], keyed, (gateway, [{ spec, taskInputs } = job]) =>
      gateway.submit(spec, taskInputs),
    );
  }

  /** The core knows only open jobs, so those that have ended are judged here. A modular job stands for its modules. */
  async #stillOpen(after: Dependency[], user: string): Promise<Dependency[] | undefined> {
    if (after.length === 0) return undefined;
    const tooMany = new UserError(
      `A job can wait for at most ${LIMITS.dependencies} others, with each module counted. Name fewer.`,
    );
    if (after.length > LIMITS.dependencies) throw tooMany;
    const { reader, engine } = this.services;
    const open: Dependency[] = [];
    for (const { job, mustSucceed } of after) {
      const awaited = await jobWithId(reader, job, callerNamed(user, engine.gateway));
      for (const { record, progress } of partsOf(awaited)) {
        if (progress.finishedAt === undefined) open.push({ job: record.id, mustSucceed });
        else if (mustSucceed && jobState(progress) !== 'succeeded') {
          throw new UserError(
            `${record.id === job ? `Job ${job}` : `Module ${record.name} of job ${job}`} has ended and did not succeed, so this one could never start. Rerun it, and wait for the new job.`,
          );
        }
      }
      if (open.length > LIMITS.dependencies) throw tooMany;
    }
    return open.length > 0 ? open : undefined;
  }
}

/** Enough of the inputs for a forecast, on which only the next task's own bear. Nothing is shelved. */
export function withInputSizes(spec: JobSpec, request: ParsedJobRequest): Prepared {
  checkTaskInputs(request);
  const setOf = (files: ManifestEntry[]): FileSet | undefined =>
    files.length > 0 ? encodeSet(files).set : undefined;
  return {
    spec: { ...spec, work: { ...spec.work, inputs: setOf(request.inputs) } },
    taskInputs: request.taskInputs.slice(0, 1).map(({ files }) => ({ inputs: setOf(files) })),
  };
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
