import type {
  EstimateInfo,
  ModularEstimateInfo,
  ParsedJobRequest,
  ParsedModularRequest,
} from '@intertie/api';
import { UserError } from '@intertie/common';
import type { JobQueries, ModularJobs, PreparedJob } from '@intertie/core';
import type { Engine } from '../../engine/engine.ts';
import { describeEstimate } from '../describe/estimate.ts';
import type { SiteNames } from '../describe/job.ts';
import { describeSiteChoice } from '../describe/modular.ts';
import { blameModule, type JobChecker } from './job-checker.ts';
import { withInputSizes } from './job-inputs.ts';

/** Estimates when a job would end if it were submitted now. */
export class JobEstimator {
  constructor(
    private readonly engine: Engine,
    private readonly checker: JobChecker,
    private readonly queries: JobQueries,
    private readonly modular: ModularJobs,
    private readonly names: SiteNames,
  ) {}

  async estimate(request: ParsedJobRequest, owner: string): Promise<EstimateInfo> {
    return this.#estimate(withInputSizes(await this.checker.check(request, owner), request));
  }

  async estimateModular(request: ParsedModularRequest, owner: string): Promise<ModularEstimateInfo> {
    const { header, modules } = await this.checker.checkModular(request, owner);
    const sized = modules.map(({ spec, request }) => withInputSizes(spec, request));
    const choice = header.objective && (await this.engine.request(() => this.modular.rank(sized)));
    const chosen = choice?.candidates[0]?.site;
    const estimates = sized.map(async ({ spec, taskInputs }) => {
      const alone = { ...spec, sites: chosen ? [chosen] : spec.sites };
      const estimate = await this.#estimate({ spec: alone, taskInputs }).catch(blameModule(spec.name));
      return { name: spec.name, ...estimate };
    });
    const siteChoice = choice ? describeSiteChoice(choice, this.names) : null;
    return { modules: await Promise.all(estimates), siteChoice };
  }

  async #estimate({ spec: given, taskInputs }: PreparedJob): Promise<EstimateInfo> {
    const spec = { ...given, takes: undefined };
    const [estimate, withoutDependencies] = await this.engine.request(() => [
      this.queries.estimate(spec, taskInputs),
      spec.after && this.queries.estimate({ ...spec, after: undefined }, taskInputs),
    ]);
    if (estimate) return describeEstimate(estimate, spec, this.names, this.queries);
    if (withoutDependencies)
      throw new UserError(
        'The end of the jobs that it waits for cannot be estimated just now. See their `intertie status`, or leave out --after and --from-job.',
      );
    const shortage =
      spec.verify === undefined ? 'No site that could run this job is' : 'Too few sites for --verify are';
    throw new UserError(`${shortage} connected just now. See \`intertie peers\`.`);
  }
}
