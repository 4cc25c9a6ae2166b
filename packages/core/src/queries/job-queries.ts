import type { Needs, SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { Estimate, Estimator, FinishEstimate } from '../estimates/estimator.ts';
import type { WaitingTasks, WaitReason, WaitReasons } from '../estimates/wait-reasons.ts';
import type { Decision, RuledOut } from '../jobs/decision.ts';
import type { JobId, JobSpec, TaskInputs } from '../jobs/job.ts';
import { type JobTable, newJob } from '../jobs/job-table.ts';
import type { Matchmaker } from '../matching/matchmaker.ts';
import { describeObstacle } from '../matching/refusal-messages.ts';
import type { Placer } from '../placement/placer.ts';

/** When an open job will end, and why its tasks wait. */
export interface JobForecast {
  prospect?: FinishEstimate;
  waits: WaitingTasks[];
}

export interface JobForecasts {
  byJob: Map<JobId, JobForecast>;
  overall?: FinishEstimate;
}

/** Answers questions about open jobs. It changes nothing. */
export class JobQueries {
  constructor(
    private readonly context: Context,
    private readonly jobs: JobTable,
    private readonly matchmaker: Matchmaker,
    private readonly estimator: Estimator,
    private readonly waitReasons: WaitReasons,
    private readonly placer: Placer,
  ) {}

  /** Estimates a job as if it were submitted now. Undefined if no site is connected, or an awaited job has no estimate. */
  estimate(spec: JobSpec, taskInputs: TaskInputs[] = []): Estimate | undefined {
    return this.estimator.estimate(newJob(0, this.context.now.wallMs, spec, taskInputs));
  }

  /** Jobs that have ended are skipped. Give a modular job's modules together, in dependency order. */
  forecastsOf(ids: readonly JobId[]): JobForecasts {
    const { jobs, estimator, waitReasons } = this;
    const open = ids.flatMap((id) => jobs.get(id) ?? []);
    const { each, all } = estimator.estimateOpen(open);
    const byJob = new Map(
      open.map((job, at) => [job.record.id, { prospect: each[at], waits: waitReasons.ofJob(job) }]),
    );
    return { byJob, overall: all };
  }

  /** The task must not have ended. */
  waitReasonOf(id: JobId, index: number): WaitReason | undefined {
    const job = this.jobs.get(id);
    return job && this.waitReasons.ofTask(job, job.tasks.get(index));
  }

  /** The latest decision for the task's group, which may have placed another task. */
  whyWaiting(id: JobId, index: number): Decision | undefined {
    const job = this.jobs.get(id);
    return job?.groupFor(job.tasks.get(index)).lastDecision;
  }

  /** Why a site is ruled out, in words that follow the site's name. */
  obstacleWords({ site, obstacle }: RuledOut, needs: Needs): string {
    return describeObstacle(obstacle, needs, this.matchmaker.profileOf(site));
  }

  isAway(site: SiteId): boolean {
    return this.matchmaker.isAway(site);
  }

  hasWaitingTasks(): boolean {
    return this.placer.hasWaiting;
  }

  get openJobs(): number {
    return this.jobs.size;
  }

  isOpen(id: JobId): boolean {
    return this.jobs.get(id) !== undefined;
  }
}
