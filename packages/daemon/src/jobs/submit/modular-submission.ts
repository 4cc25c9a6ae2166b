import {
  ApiError,
  type ModularEstimateInfo,
  type ParsedJobRequest,
  type ParsedModularRequest,
  type RerunRequest,
} from '@intertie/api';
import { UserError } from '@intertie/common';
import {
  aboutModule,
  countIndices,
  feedsOf,
  graphProblem,
  type JobId,
  type JobSpec,
  type KeyedRequest,
  type ModularSpec,
} from '@intertie/core';
import type { Services } from '../../http/services.ts';
import type { StoredModularJob } from '../../store/job-reader.ts';
import { describeSiteChoice } from '../describe/modular.ts';
import { takesGoneOutputs } from '../results/missing-results.ts';
import { storeInputs, withInputSizes } from './job-inputs.ts';
import type { Prepared } from './job-spec.ts';
import { prepareRerun } from './rerun.ts';
import type { Submission } from './submission.ts';

type Whole = Omit<ModularSpec, 'modules'>;

interface Checked {
  whole: Whole;
  modules: { spec: JobSpec; request: ParsedJobRequest }[];
}

/** Turns requests into the core's modular jobs. Each module is prepared as a plain job is. */
export class ModularSubmission {
  constructor(
    private readonly services: Services,
    private readonly submission: Submission,
  ) {}

  /** All that can be judged without the files. */
  async check({ name, objective, modules: given }: ParsedModularRequest, owner: string): Promise<Checked> {
    const outlines = given.map((module) => ({
      ...module,
      indices: module.job.indices,
      takes: feedsOf(module),
    }));
    // First, since it bounds the work below.
    const problem = graphProblem(outlines);
    if (problem) throw new UserError(problem);

    const modules: Checked['modules'] = [];
    for (const { name, job, takes } of outlines) {
      const request = { ...job, name, objective, interactive: false };
      modules.push({
        spec: { ...(await namingModule(name, () => this.submission.specOf(request, owner))), takes },
        request,
      });
    }
    const whole = { name, owner, objective: objective === 'time' ? undefined : objective };
    const reason = this.services.engine.gateway.modular.reasonToRefuse({
      ...whole,
      modules: modules.map(({ spec, request }) => ({
        spec: { ...spec, after: undefined },
        taskInputs: request.taskInputs,
      })),
    });
    if (reason) throw new UserError(reason);
    return { whole, modules };
  }

  async estimate(request: ParsedModularRequest, owner: string): Promise<ModularEstimateInfo> {
    const { engine } = this.services;
    const { members } = engine.gateway;
    const { whole, modules } = await this.check(request, owner);
    const sized = modules.map(({ spec, request }) => withInputSizes(spec, request));
    const choice = whole.objective && (await engine.request(({ modular }) => modular.rank(sized)));
    const chosen = choice?.candidates[0]?.site;
    const estimates = sized.map(async ({ spec, taskInputs }) => {
      const alone = { ...spec, takes: undefined, sites: chosen ? [chosen] : spec.sites };
      const estimate = await namingModule(spec.name, () =>
        this.submission.estimateOf({ spec: alone, taskInputs }),
      );
      return { name: spec.name, ...estimate };
    });
    return {
      modules: await Promise.all(estimates),
      siteChoice: choice ? describeSiteChoice(choice, members) : null,
    };
  }

  async submit(request: ParsedModularRequest, owner: string, keyed?: KeyedRequest): Promise<JobId> {
    const { whole, modules } = await this.check(request, owner);
    const { intake } = this.services.storage;
    return intake.submitting(owner, async (blobStore) => {
      const parts: Prepared[] = [];
      for (const { spec, request } of modules)
        parts.push(await namingModule(spec.name, () => storeInputs(intake, spec, request, blobStore)));
      return this.#accept(whole, parts, keyed);
    });
  }

  /** A new job of the tasks that did not succeed. The outputs of those that did still feed it, and its site is chosen anew. */
  async rerun(
    { record, modules }: StoredModularJob,
    changes: RerunRequest,
    keyed?: KeyedRequest,
  ): Promise<JobId> {
    const { id, name, owner, objective } = record;
    if (modules.some(({ progress }) => progress.finishedAt === undefined))
      throw new UserError(
        `Job ${id} is not over, and a modular job is rerun as a whole. Wait for it, or cancel it.`,
      );
    const reruns: (Prepared | undefined)[] = [];
    const withoutSuccess = new Set<JobId>();
    for (const module of modules) {
      const rerun = await prepareRerun(this.services, module, changes);
      reruns.push(rerun);
      if (rerun && countIndices(rerun.spec.indices) === module.progress.total)
        withoutSuccess.add(module.record.id);
    }
    const parts: Prepared[] = [];
    for (const [position, rerun] of reruns.entries()) {
      if (!rerun) continue;
      const takes = rerun.spec.takes?.map((feed) => ({
        ...feed,
        jobs: feed.jobs.filter((job) => !withoutSuccess.has(job)),
      }));
      if (await takesGoneOutputs(this.services, { takes }))
        throw new ApiError(
          410,
          `The site no longer has the outputs that module ${rerun.spec.name} takes, as after a restore from a backup without files. Submit the job again.`,
        );
      parts.push({ ...rerun, spec: { ...rerun.spec, takes, sites: record.modules[position]?.sites } });
    }
    if (parts.length === 0)
      throw new UserError(`No task of job ${id} has failed, so there is nothing to run again.`);
    return this.#accept({ name, owner, objective }, parts, keyed);
  }

  #accept(whole: Whole, parts: Prepared[], keyed?: KeyedRequest): Promise<JobId> {
    return this.submission.accept(parts, keyed, (gateway, modules) =>
      gateway.submitModular({ ...whole, modules }),
    );
  }
}

/** Puts the module's name before any refusal. */
async function namingModule<Value>(module: string, action: () => Promise<Value>): Promise<Value> {
  try {
    return await action();
  } catch (error) {
    throw error instanceof UserError ? new UserError(aboutModule(module, error.message)) : error;
  }
}
