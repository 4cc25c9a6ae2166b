import { type Feature, type FileSet, LIMITS, type SiteId } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import type { Context } from '../context/context.ts';
import { refreshOnceFed } from '../job-inputs/input-refresh.ts';
import { requiring } from '../job-inputs/required-features.ts';
import { OBSTACLE_WORDS, type Obstacle } from '../jobs/decision.ts';
import type { FeedFailure } from '../jobs/feeding.ts';
import { countIndices, normaliseRanges } from '../jobs/index-set.ts';
import { type JobId, jobKey, largestInputBytes, type TaskInputs } from '../jobs/job.ts';
import type { JobTable } from '../jobs/job-table.ts';
import type { Matchmaker } from '../matching/matchmaker.ts';
import type { Members } from '../membership/members.ts';
import type { Reputation } from '../reputation/reputation.ts';
import type { JobValidator } from '../submission/job-validator.ts';
import { ownInputsProblem } from '../submission/spec-problems.ts';
import { graphProblem, inOrder } from './graph.ts';
import {
  aboutModule,
  type ModularArchive,
  type ModularRecord,
  type ModularSpec,
  type PreparedJob,
} from './modular-job.ts';
import { type ModuleOdds, rankSites, type SiteChoice } from './site-choice.ts';

const MAX_SITES_NAMED = 5;

/** All of a job's inputs, including the user's own files, or the reason why they could not be built. */
export type FeedResult =
  | { kind: 'inputs'; inputs: FileSet | undefined; taskInputs: TaskInputs[]; features?: Feature[] }
  | { kind: 'failed'; failure: FeedFailure };

/** Accepts modular jobs, and feeds the outputs of earlier modules to later ones. Each module runs as a normal job. */
export class ModularJobs {
  constructor(
    private readonly context: Context<ModularArchive>,
    private readonly jobs: JobTable,
    private readonly members: Members,
    private readonly matchmaker: Matchmaker,
    private readonly reputation: Reputation,
    private readonly validator: JobValidator,
  ) {}

  reasonToRefuse({ objective, modules }: ModularSpec): string | undefined {
    const problem =
      graphProblem(modules.map(({ spec }) => spec)) ??
      ownInputsProblem(sumBy(modules, ({ taskInputs }) => taskInputs.length));
    if (problem) return problem;
    if (this.jobs.size + modules.length > LIMITS.openJobs)
      return `This gateway holds nearly ${LIMITS.openJobs} open jobs, which is its limit. Wait, or cancel some.`;
    if (objective && modules.some(({ spec }) => spec.verify !== undefined))
      return '--verify compares several sites, and --objective reliability keeps a modular job at one. Drop one of them.';
    for (const { spec, taskInputs } of modules) {
      const reason = this.validator.reasonToRefuse(spec, taskInputs);
      if (reason) return aboutModule(spec.name, reason);
    }
    const choice = objective && this.rank(modules);
    return choice?.candidates.length === 0 ? this.#noSingleSiteMessage(choice) : undefined;
  }

  /** The sites that could take all of the modules, the most reliable first. */
  rank(modules: readonly PreparedJob[]): SiteChoice {
    const odds = modules.map((module) => this.#oddsOf(module));
    return rankSites(this.members.sites, odds, (site) => this.#reasonToAvoid(site));
  }

  /** Call `reasonToRefuse` first. All the modules are added in one batch, so the job is stored whole or not at all. */
  add({ modules, ...whole }: ModularSpec): JobId {
    const { context, jobs } = this;
    const sorted = inOrder(modules.map(({ spec, taskInputs }) => ({ ...spec, taskInputs })));
    if ('cycle' in sorted) throw new Error(`a job with the cycle ${sorted.cycle} was accepted`);
    const choice = whole.objective && this.rank(modules);
    const chosen = choice?.candidates[0]?.site;
    const record: ModularRecord = {
      ...whole,
      id: context.nextJob(),
      submittedAt: context.now.wallMs,
      modules: [],
      choice,
    };
    const ids = new Map<string, JobId>();
    for (const { taskInputs, ...spec } of sorted.order) {
      const after = [...(spec.after ?? [])];
      const takes = spec.takes?.map((feed) => {
        const job = feed.module === undefined ? undefined : ids.get(feed.module);
        if (job === undefined) return feed;
        after.push({ job, mustSucceed: true, module: feed.module });
        return { ...feed, jobs: [...feed.jobs, job] };
      });
      const links = {
        partOf: record.id,
        after: after.length > 0 ? after : undefined,
        takes: takes?.length ? takes : undefined,
      };
      const job = jobs.add({ ...spec, ...links, sites: chosen ? [chosen] : spec.sites }, taskInputs);
      ids.set(spec.name, job);
      record.modules.push({ job, sites: spec.sites });
    }
    context.put('modularJob', jobKey(record.id), record);
    return record.id;
  }

  /** Answers an `inputs-due` notice. Safe to repeat, and does nothing to a job that was cancelled meanwhile. */
  feed(id: JobId, fed: FeedResult): void {
    const { jobs, matchmaker } = this;
    const job = jobs.get(id);
    if (!job?.needsInputsNow) return;
    if (fed.kind === 'failed') {
      jobs.failForInputs(job, fed.failure);
      return;
    }
    const work = { ...requiring(job.record.work, fed.features ?? []), inputs: fed.inputs };
    const refresh = refreshOnceFed(job.record);
    const record = { ...job.record, work, takes: undefined, refresh };
    const bytes = largestInputBytes(record, fed.taskInputs);
    // Fail a job that its new inputs would make wait for ever. A site that is unfit for another reason may recover.
    if (!matchmaker.fitsAnywhere(record, bytes) && matchmaker.fitsAnywhere(record, job.inputBytes)) {
      jobs.failForInputs(job, {
        cause: 'inputs-too-large',
        detail: `no site that could run it takes ${bytes} bytes of inputs`,
      });
    } else if (!matchmaker.fitsAnywhere(record, bytes) && matchmaker.fitsAnywhere(job.record, bytes)) {
      jobs.failForInputs(job, {
        cause: 'feeding-failed',
        detail: 'the sites that could run it are out of date, and may get these inputs wrong',
      });
    } else jobs.replace(job, record, fed.taskInputs);
  }

  #oddsOf({ spec, taskInputs }: PreparedJob): ModuleOdds {
    const chances = this.validator.survivalBySite(spec, taskInputs);
    const { ruledOut } = this.matchmaker.fitting(spec, largestInputBytes(spec, taskInputs));
    const obstacles = new Map(ruledOut.map(({ site, obstacle }) => [site, obstacle]));
    const at = (site: SiteId): number | Obstacle => {
      const chance = chances.get(site) ?? 0;
      return obstacles.get(site) ?? (chance < (spec.minReliability ?? 0) ? 'unreliable' : chance);
    };
    return { name: spec.name, tasks: countIndices(normaliseRanges(spec.indices)), at };
  }

  #reasonToAvoid(site: SiteId): Obstacle | undefined {
    const { context, matchmaker, reputation } = this;
    if (site === context.settings.self) return undefined;
    if (!matchmaker.isReachable(site)) return 'disconnected';
    return reputation.standing(site).avoided ? 'distrusted' : undefined;
  }

  #noSingleSiteMessage({ ruledOut }: SiteChoice): string {
    const reasons = ruledOut
      .slice(0, MAX_SITES_NAMED)
      .map(
        ({ site, obstacle, module }) =>
          `for module ${module}, ${this.members.nameOf(site)} ${OBSTACLE_WORDS[obstacle]}`,
      );
    return `--objective reliability keeps a modular job at one site, and none can take every module: ${reasons.join('; ')}. Change those modules, or use --objective time, which lets each go its own way and still heeds --min-reliability.`;
  }
}
