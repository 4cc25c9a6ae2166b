import type { ParsedJobRequest, ParsedModularRequest } from '@intertie/api';
import { UserError } from '@intertie/common';
import {
  aboutModule,
  feedsOf,
  graphProblem,
  type InputRefresh,
  type JobSpec,
  type JobValidator,
  type ModularJobs,
} from '@intertie/core';
import type { DependencyResolver } from './dependencies.ts';
import type { ModularHeader, SpecBuilder } from './spec-builder.ts';

interface CheckedModularJob {
  header: ModularHeader;
  modules: { spec: JobSpec; request: ParsedJobRequest }[];
}

/** Checks all of a request that can be checked before its files are uploaded, and returns the job's spec. */
export class JobChecker {
  constructor(
    private readonly specs: SpecBuilder,
    private readonly dependencies: DependencyResolver,
    private readonly validator: JobValidator,
    private readonly modular: ModularJobs,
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
      modules.push({ spec: { ...spec, takes }, request });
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

  async #specOf(request: ParsedJobRequest, owner: string): Promise<JobSpec> {
    const after = [
      ...request.after.map((id) => ({ job: Number(id), mustSucceed: true })),
      ...request.afterAny.map((id) => ({ job: Number(id), mustSucceed: false })),
    ];
    return {
      ...this.specs.build(request, owner),
      ...(await this.dependencies.resolve(after, owner)),
      refresh: after.length > 0 ? inputRefreshOf(request) : undefined,
      directory: request.directory,
    };
  }
}

/** For `.catch`: puts the module's name in front of a refusal. */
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
