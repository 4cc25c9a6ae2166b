import { LIMITS, type SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import { type JobSpec, largestInputBytes, type TaskInputs } from '../jobs/job.ts';
import { type JobTable, newJob } from '../jobs/job-table.ts';
import type { Matchmaker } from '../matching/matchmaker.ts';
import { noPartnerFitsMessage, noSiteFitsMessage, reliabilityProblem } from '../matching/refusal-messages.ts';
import type { SurvivalModel } from '../matching/survival.ts';
import type { Members } from '../membership/members.ts';
import { cellsProblem, specProblem } from './spec-problems.ts';

/** Decides whether a new job can be accepted, and explains why if it cannot. */
export class JobValidator {
  constructor(
    private readonly context: Context,
    private readonly jobs: JobTable,
    private readonly members: Members,
    private readonly matchmaker: Matchmaker,
    private readonly survival: SurvivalModel,
  ) {}

  reasonToRefuse(spec: JobSpec, taskInputs: readonly TaskInputs[]): string | undefined {
    const { jobs, matchmaker, members } = this;
    const problem = specProblem(spec, taskInputs.length) ?? cellsProblem(spec, taskInputs);
    if (problem) return problem;
    const ended = spec.after?.find(({ job }) => !jobs.get(job));
    if (ended) return `Job ${ended.job} has just ended. Submit again.`;
    if (jobs.size >= LIMITS.openJobs) {
      return `This gateway holds ${LIMITS.openJobs} open jobs, which is its limit. Wait, or cancel some.`;
    }
    const inputBytes = largestInputBytes(spec, taskInputs);
    if (matchmaker.fitsAnywhere(spec, inputBytes)) return this.#reliabilityProblem(spec, taskInputs);
    const { ruledOut } = matchmaker.fitting(spec, inputBytes);
    const message = spec.work.traced ? noPartnerFitsMessage : noSiteFitsMessage;
    return message(spec.work.needs, ruledOut, (site) => ({
      name: members.nameOf(site),
      profile: matchmaker.profileOf(site),
    }));
  }

  /** The chance that one of the job's tasks survives, at each site that could ever run it. */
  survivalBySite(spec: JobSpec, taskInputs: readonly TaskInputs[] = []): Map<SiteId, number> {
    const { context, matchmaker, survival } = this;
    const job = newJob(0, context.now.wallMs, spec, [...taskInputs]);
    return new Map(
      matchmaker.fitting(spec, job.inputBytes).sites.map((site) => [site, survival.at(job, site)]),
    );
  }

  #reliabilityProblem(spec: JobSpec, taskInputs: readonly TaskInputs[]): string | undefined {
    if (spec.minReliability === undefined && spec.verify === undefined) return undefined;
    return reliabilityProblem(spec, this.survivalBySite(spec, taskInputs), (site) =>
      this.members.nameOf(site),
    );
  }
}
