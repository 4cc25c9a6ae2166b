import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { SiteOption } from '../forecasts/forecaster.ts';
import type { RuledOut } from '../jobs/decision.ts';
import { jobState } from '../jobs/job.ts';
import type { LiveAttempt } from '../jobs/job-table.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import type { DeadlineCalibration, DeadlineFeatures } from '../prediction/calibration.ts';
import type { Basis } from '../prediction/predictor.ts';
import type { WaitHistory } from '../prediction/wait-history.ts';
import { type FinishRange, latestOf, rangeOf } from './finish.ts';
import type { FinishModel, JobEnd } from './finish-model.ts';

export interface FinishEstimate extends FinishRange {
  /** Set for a job that has a deadline. */
  deadlineChance?: number;
}

export interface Estimate extends FinishEstimate {
  /** As if the whole job ran there. */
  sites: (FinishEstimate & {
    site: SiteId;
    startsNow: boolean;
    runtimeMs: number;
    basis: Basis;
    survival: number;
  })[];
  ruledOut: readonly RuledOut[];
}

/** Says when a job will end, and learns from when jobs did. Nothing here places a task. */
export class Estimator {
  constructor(
    private readonly context: Context,
    private readonly ends: FinishModel,
    private readonly waits: WaitHistory,
    private readonly calibration: DeadlineCalibration,
  ) {}

  /** For a job that has not been submitted. Undefined if no site could take it, or a job that it waits for has none. */
  estimate(job: OpenJob): Estimate | undefined {
    const ends = this.ends.ofUnsubmitted(job);
    if (!ends) return undefined;
    const { overall, ruledOut } = ends;
    const sites = ends.bySite.map(({ forecast: { site, runtimeMs, basis, survival }, startsNow, end }) => ({
      site,
      startsNow,
      runtimeMs,
      basis,
      survival,
      ...this.#prospect(job, end),
    }));
    const byFinish = sites.sort((a, b) => a.likelyMs - b.likelyMs);
    return { ...this.#prospect(job, overall), sites: byFinish, ruledOut };
  }

  /**
   * For each of some open jobs, and for the end of them all. A job has none while no site could take one of its tasks,
   * while a site that holds one is away, or while a job that it waits for has none.
   */
  prospectsOf(jobs: readonly OpenJob[]): { each: (FinishEstimate | undefined)[]; all?: FinishEstimate } {
    const byJob = this.ends.ofOpen(jobs);
    const each = jobs.map((job, at) => byJob[at] && this.#prospect(job, byJob[at]));
    const ends = byJob.flatMap((end) => end?.finish ?? []);
    if (ends.length === 0 || ends.length < jobs.length) return { each };
    const chances = each.flatMap((prospect) => prospect?.deadlineChance ?? []);
    const deadlineChance = chances.length > 0 ? Math.min(...chances) : undefined;
    return { each, all: { ...rangeOf(latestOf(ends)), deadlineChance } };
  }

  /** Notes how things stand as a job is first placed, to learn from what then happens. */
  onFirstPlacement(job: OpenJob, options: readonly SiteOption[]): void {
    job.waitFeatures = this.ends.waitFeaturesOf(job, options);
    const overall = job.record.deadlineMs === undefined ? undefined : this.ends.beforeStart(job, options);
    job.deadlineFeatures = overall && this.#deadline(job, overall);
  }

  onStart({ job, attempt: { decision } }: LiveAttempt): void {
    if (!job.waitFeatures) return;
    // A host may report a start while the task still waits for its files, or for its turn.
    const startsAt = Math.max(
      this.context.now.wallMs,
      decision.at + (decision.candidates[0]?.stagingMs ?? 0),
    );
    this.waits.observe(job.waitFeatures, startsAt - job.record.submittedAt);
    job.waitFeatures = undefined;
  }

  onChange(job: OpenJob): void {
    const { record, progress, deadlineFeatures } = job;
    if (!deadlineFeatures || progress.finishedAt === undefined || jobState(progress) !== 'succeeded') return;
    this.calibration.observe(
      deadlineFeatures,
      progress.finishedAt - record.submittedAt <= (record.deadlineMs ?? 0),
    );
    job.deadlineFeatures = undefined;
  }

  #prospect(job: OpenJob, end: JobEnd): FinishEstimate {
    const deadline = this.#deadline(job, end);
    const leftMs = this.#leftMs(job);
    // The calibration is of forecasts made before the start, and cannot bring back a deadline that has passed.
    const chance =
      deadline && (end.wait && leftMs > 0 ? this.calibration.chance(deadline) : deadline.finishing);
    return {
      ...rangeOf(end.finish),
      deadlineChance: chance === undefined ? undefined : Math.round(1000 * chance) / 1000,
    };
  }

  #deadline(job: OpenJob, { finish, wait }: JobEnd): DeadlineFeatures | undefined {
    if (job.record.deadlineMs === undefined) return undefined;
    const leftMs = this.#leftMs(job);
    return { finishing: finish.shareWithin(leftMs), startingEarly: wait?.shareWithin(leftMs / 2) ?? 1 };
  }

  #leftMs({ record: { submittedAt, deadlineMs = 0 } }: OpenJob): number {
    return submittedAt + deadlineMs - this.context.now.wallMs;
  }
}
