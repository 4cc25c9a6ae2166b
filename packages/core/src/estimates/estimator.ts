import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { RuledOut, TransferForecast } from '../jobs/decision.ts';
import { jobState } from '../jobs/job.ts';
import type { LiveAttempt } from '../jobs/job-table.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import type { SiteOption } from '../matching/forecaster.ts';
import type { Basis } from '../prediction/baseline.ts';
import type { DeadlineCalibration, DeadlineFeatures } from '../prediction/calibration.ts';
import type { WaitHistory } from '../prediction/wait-history.ts';
import { type FinishRange, latestOf, rangeOf } from './finish.ts';
import type { FinishModel, JobEnd } from './finish-model.ts';

export interface FinishEstimate extends FinishRange {
  /** Set for a job that has a deadline. */
  deadlineChance?: number;
}

export interface Estimate extends FinishEstimate {
  /** The estimate for each site, as if the whole job ran there. */
  sites: (FinishEstimate & {
    site: SiteId;
    startsNow: boolean;
    transfer?: TransferForecast;
    runtimeMs: number;
    basis: Basis;
    survival: number;
  })[];
  ruledOut: readonly RuledOut[];
}

/** Estimates when a job will end, and learns from real waits and deadlines. It does not affect placement. */
export class Estimator {
  constructor(
    private readonly context: Context,
    private readonly ends: FinishModel,
    private readonly waits: WaitHistory,
    private readonly calibration: DeadlineCalibration,
  ) {}

  /** Estimates an unsubmitted job. Undefined if no site could take it, or a job that it waits for has no estimate. */
  estimate(job: OpenJob): Estimate | undefined {
    const ends = this.ends.ofUnsubmitted(job);
    if (!ends) return undefined;
    const { overall, ruledOut } = ends;
    const sites = ends.bySite.map(
      ({ forecast: { site, transfer, runtimeMs, basis, survival }, startsNow, end }) => ({
        site,
        startsNow,
        transfer,
        runtimeMs,
        basis,
        survival,
        ...this.#summarise(job, end),
      }),
    );
    const byFinish = sites.sort((a, b) => a.likelyMs - b.likelyMs);
    return { ...this.#summarise(job, overall), sites: byFinish, ruledOut };
  }

  /**
   * Estimates each of the open jobs, and the end of them all. A job has no estimate while no site could take one of its
   * tasks, while a site that holds one is unreachable, or while a job that it waits for has no estimate.
   */
  estimateOpen(jobs: readonly OpenJob[]): { each: (FinishEstimate | undefined)[]; all?: FinishEstimate } {
    const byJob = this.ends.ofOpen(jobs);
    const each = jobs.map((job, at) => byJob[at] && this.#summarise(job, byJob[at]));
    const ends = byJob.flatMap((end) => end?.finish ?? []);
    if (ends.length === 0 || ends.length < jobs.length) return { each };
    const chances = each.flatMap((estimate) => estimate?.deadlineChance ?? []);
    const deadlineChance = chances.length > 0 ? Math.min(...chances) : undefined;
    return { each, all: { ...rangeOf(latestOf(ends)), deadlineChance } };
  }

  /** Records the conditions at a job's first placement, to compare them later with what really happened. */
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

  #summarise(job: OpenJob, end: JobEnd): FinishEstimate {
    const deadline = this.#deadline(job, end);
    const leftMs = this.#leftMs(job);
    // The calibration was learned from forecasts made before the start, so it applies only before start and deadline.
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
