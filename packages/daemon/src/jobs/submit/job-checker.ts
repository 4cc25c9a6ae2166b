import type { ParsedJobRequest, ParsedModularRequest } from '@intertie/api';
import { UserError } from '@intertie/common';
import {
  aboutModule,
  type Dependency,
  feedsOf,
  graphProblem,
  type InputRefresh,
  type JobId,
  type JobSpec,
  type JobValidator,
  jobState,
  type ModularJobs,
  type ModularSpec,
  type Users,
} from '@intertie/core';
import { LIMITS } from '@intertie/protocol';
import { type JobReader, partsOf } from '../../store/job-reader.ts';
import type { Quotas } from '../../uploads/quotas.ts';
import type { SystemImages } from '../../uploads/system-images.ts';
import { callerNamed } from '../../users/caller.ts';
import { findJob } from '../lookup.ts';
import { firstRunsOf, sourcesOf } from './from-jobs.ts';
import type { SpecBuilder } from './spec-builder.ts';

interface CheckedModularJob {
  header: Omit<ModularSpec, 'modules'>;
  modules: { spec: JobSpec; request: ParsedJobRequest }[];
}

/** Checks all of a request that can be checked before its files are uploaded, and returns the job's spec. */
export class JobChecker {
  constructor(
    private readonly specs: SpecBuilder,
    private readonly reader: JobReader,
    private readonly users: Users,
    private readonly validator: JobValidator,
    private readonly modular: ModularJobs,
    private readonly quotas: Quotas,
    private readonly images: SystemImages,
  ) {}

  async check(request: ParsedJobRequest, owner: string): Promise<JobSpec> {
    const spec = await this.#specOf(request, owner);
    const reason = this.validator.reasonToRefuse({ ...spec, after: undefined }, request.taskInputs);
    if (reason) throw new UserError(reason);
    return spec;
  }

  async checkModular(
    { name, objective, modules: given }: ParsedModularRequest,
    owner: string,
  ): Promise<CheckedModularJob> {
    const outlines = given.map((module) => ({
      ...module,
      indices: module.job.indices,
      takes: feedsOf(module),
    }));
    // The graph is checked first, because its limits bound the work below.
    const problem = graphProblem(outlines);
    if (problem) throw new UserError(problem);

    const modules: CheckedModularJob['modules'] = [];
    for (const { name, job, takes } of outlines) {
      const request = { ...job, name, objective, interactive: false };
      const spec = await this.#specOf(request, owner).catch(blameModule(name));
      modules.push({ spec: { ...spec, takes: [...takes, ...(spec.takes ?? [])] }, request });
    }
    const header = { name, owner, objective: objective === 'time' ? undefined : objective };
    const reason = this.modular.reasonToRefuse({
      ...header,
      modules: modules.map(({ spec, request }) => ({
        spec: { ...spec, after: undefined },
        taskInputs: request.taskInputs,
      })),
    });
    if (reason) throw new UserError(reason);
    return { header, modules };
  }

  /**
   * Looks up the jobs named with --after or --after-any, with a modular job as its modules. `follows` lists them all,
   * and `after` those that are open. The core knows only those, so a job that has already failed is refused here.
   */
  async resolveDependencies(named: Dependency[], owner: string): Promise<Pick<JobSpec, 'after' | 'follows'>> {
    if (named.length === 0) return {};
    checkCount(named);
    const open: Dependency[] = [];
    const follows: Dependency[] = [];
    for (const { job, mustSucceed } of named) {
      const awaited = await findJob(this.reader, callerNamed(owner, this.users), job);
      for (const { record, progress } of partsOf(awaited)) {
        follows.push({ job: record.id, mustSucceed });
        if (progress.finishedAt === undefined) open.push({ job: record.id, mustSucceed });
        else if (mustSucceed && jobState(progress) !== 'succeeded') {
          throw new UserError(
            `${record.id === job ? `Job ${job}` : `Module ${record.name} of job ${job}`} has ended and did not succeed, so this one could never start. Rerun it, and wait for the new job.`,
          );
        }
      }
      checkCount(open);
    }
    return { after: open.length > 0 ? open : undefined, follows };
  }

  async #specOf(request: ParsedJobRequest, owner: string): Promise<JobSpec> {
    // Only a copy may mount the site's image, since a task at home takes its trees from its own user's uploads.
    const root = request.traced && request.mounts?.find(({ path }) => path === '/');
    const imageOwner = await this.images.ownerOf(root?.tree);
    for (const { path, label = path, tree } of request.mounts ?? [])
      if (path !== '/' || !imageOwner) this.quotas.checkSize(owner, label, tree.bytes);
    const after = [
      ...request.after.map((id) => ({ job: Number(id), mustSucceed: true })),
      ...request.afterAny.map((id) => ({ job: Number(id), mustSucceed: false })),
    ];
    const mountLabels = request.mounts?.map(({ path, label = path }) => label);
    const spec = {
      ...this.specs.build(request, owner),
      directory: request.directory,
      mountLabels,
      imageOwner,
    };
    const links = await this.resolveDependencies(after, owner);
    if (!request.fromJobs?.length)
      return { ...spec, ...links, refresh: after.length > 0 ? inputRefreshOf(request) : undefined };
    const fromJobs = await this.#firstRunsOf(request.fromJobs, owner);
    const { takes, awaited } = await sourcesOf(this.reader, fromJobs);
    const open = [...(links.after ?? []), ...awaited];
    checkCount(open);
    const sources = { takes, fromJobs, after: open.length > 0 ? open : undefined };
    return { ...spec, ...sources, follows: links.follows ?? [], refresh: inputRefreshOf(request) };
  }

  async #firstRunsOf(named: string[], owner: string): Promise<JobId[]> {
    checkCount(named);
    const firstRuns = new Set<JobId>();
    for (const id of named) {
      const job = await findJob(this.reader, callerNamed(owner, this.users), id);
      for (const first of await firstRunsOf(this.reader, job)) firstRuns.add(first);
      checkCount([...firstRuns]);
    }
    return [...firstRuns].sort((a, b) => a - b);
  }
}

/** Returns a `.catch` handler that puts the module's name in front of a UserError's message. */
export function blameModule(module: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof UserError ? new UserError(aboutModule(module, error.message)) : error;
  };
}

/** Says which inputs earlier jobs could overwrite. Returns undefined if the job has no inputs. */
function inputRefreshOf({ inputNames, inputs, taskInputs }: ParsedJobRequest): InputRefresh | undefined {
  const named = inputNames ? [inputNames.patterns, inputNames.each] : [inputs, taskInputs];
  if (named.every((list) => list.length === 0)) return undefined;
  return { patterns: [], absent: [], each: [], links: [], ...inputNames, isDue: true };
}

function checkCount({ length }: unknown[]): void {
  if (length > LIMITS.dependencies)
    throw new UserError(
      `A job can wait for at most ${LIMITS.dependencies} others, with each module counted. Name fewer.`,
    );
}
