import type { SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import { closedCount, jobState } from '../jobs/job.ts';
import type { LiveAttempt } from '../jobs/job-book.ts';
import type { Lane, OpenJob } from '../jobs/open-job.ts';
import { runningAttempt } from '../jobs/task.ts';
import type { DeadlineCalibration, DeadlineSigns } from '../prediction/calibration.ts';
import { Distribution } from '../prediction/distribution.ts';
import type { Basis, Predictor } from '../prediction/predictor.ts';
import type { Situation, WaitHistory } from '../prediction/wait-history.ts';
import type { RuledOut } from './decision.ts';
import { costMs } from './draw.ts';
import { cautiousRuntimes, type FinishRange, finishOf, rangeOf } from './finish.ts';
import type { Forecaster, Option } from './forecaster.ts';
import { usableCpus } from './match.ts';
import type { Matchmaker } from './matchmaker.ts';
import type { Openings } from './openings.ts';

/** How far off a full site's own figure for its wait may be. */
const QUEUE_FACTORS = [0.3, 1, 1, 3, 10];

export interface Prospect extends FinishRange {
  /** Set for a job that has a deadline. */
  deadlineChance?: number;
}

export interface Estimate extends Prospect {
  /** As if the whole job ran there. */
  sites: (Prospect & {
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
    private readonly matchmaker: Matchmaker,
    private readonly openings: Openings,
    private readonly forecaster: Forecaster,
    private readonly predictor: Predictor,
    private readonly waits: WaitHistory,
    private readonly calibration: DeadlineCalibration,
  ) {}

  /** For a job that has not been submitted. Undefined if no site could take it just now. */
  estimate(job: OpenJob): Estimate | undefined {
    const { options, ruledOut } = this.#optionsFor(job);
    const overall = this.#overall(job, options);
    if (!overall) return undefined;
    const sites = options.map((option) => {
      const { site, stagingMs, runtimeMs, basis, survival } = option.forecast;
      const wait = new Distribution(
        QUEUE_FACTORS.map((factor) => ({ ms: Math.max(1, factor * option.queueMs + stagingMs), weight: 1 })),
      );
      return {
        site,
        startsNow: option.idle,
        runtimeMs,
        basis,
        survival,
        ...this.#prospect(job, this.#finish(job, [option], wait), wait),
      };
    });
    const byFinish = sites.sort((a, b) => a.likelyMs - b.likelyMs);
    return { ...this.#prospect(job, overall.finish, overall.wait), sites: byFinish, ruledOut };
  }

  /** For an open job. Undefined while it waits for other jobs, or no site could take it. */
  prospectOf(job: OpenJob): Prospect | undefined {
    const { progress } = job;
    if (progress.cancelled || progress.awaits?.length) return undefined;
    const isStranded = (lane: Lane): boolean =>
      lane.movable > 0 && this.matchmaker.shortlist(lane).sites.length === 0;
    if ([...job.lanes].some(isStranded)) return undefined;
    if (progress.running === 0) {
      const overall = this.#overall(job, this.#optionsFor(job).options);
      return overall && this.#prospect(job, overall.finish, overall.wait);
    }
    const running = [...job.tasks.values()].flatMap((task) => runningAttempt(task) ?? []);
    const predictions = running.map(({ site }) => this.predictor.predict(job.features, site));
    const slowness = predictions.length / predictions.reduce((speeds, each) => speeds + 1 / each.slowness, 0);
    const { wallMs } = this.context.now;
    const [first] = predictions;
    if (!first) return undefined;
    const runtimes = cautiousRuntimes({ runtimes: first.runtimes, slowness, doubt: 0 }, job.features.limitMs);
    const finish = finishOf({
      runtimes,
      elapsedMs: wallMs - running.reduce((latest, { startedAt = wallMs }) => Math.max(latest, startedAt), 0),
      waiting: progress.total - closedCount(progress) - running.length,
      slots: running.length,
      ended: progress.closed.succeeded,
    });
    return this.#prospect(job, finish, undefined);
  }

  /** Notes how things stand as a job is first placed, to learn from what then happens. */
  onFirstLook(job: OpenJob, options: readonly Option[]): void {
    job.situation = this.#situation(job, options);
    const overall = job.record.deadlineMs === undefined ? undefined : this.#overall(job, options);
    job.deadlineSigns = overall && this.#signs(job, overall.finish, overall.wait);
  }

  onStart({ job, attempt: { decision } }: LiveAttempt): void {
    if (!job.situation) return;
    // A host may report a start while the task still waits for its files, or for its turn.
    const startsAt = Math.max(
      this.context.now.wallMs,
      decision.at + (decision.candidates[0]?.stagingMs ?? 0),
    );
    this.waits.observe(job.situation, startsAt - job.record.submittedAt);
    job.situation = undefined;
  }

  onChange(job: OpenJob): void {
    const { record, progress, deadlineSigns } = job;
    if (!deadlineSigns || progress.finishedAt === undefined || jobState(progress) !== 'succeeded') return;
    this.calibration.observe(
      deadlineSigns,
      progress.finishedAt - record.submittedAt <= (record.deadlineMs ?? 0),
    );
    job.deadlineSigns = undefined;
  }

  #optionsFor(job: OpenJob): { options: Option[]; ruledOut: readonly RuledOut[] } {
    const lane = job.firstLane;
    const { sites, ruledOut } = this.matchmaker.shortlist(lane);
    this.openings.newRound();
    return { options: sites.map((site) => this.forecaster.at(lane, site)), ruledOut };
  }

  #situation({ features: { cpus, limitMs } }: OpenJob, options: readonly Option[]): Situation | undefined {
    // Home comes first, if it is among them.
    const option = options.find((each) => each.idle) ?? options[0];
    if (!option) return undefined;
    const { idle, forecast, queueMs } = option;
    const room = idle ? (forecast.site === this.context.settings.self ? 'home' : 'peer') : 'none';
    return { room, cpus, limitMs, guessMs: queueMs + forecast.stagingMs };
  }

  #overall(
    job: OpenJob,
    options: readonly Option[],
  ): { finish: Distribution; wait: Distribution } | undefined {
    const situation = this.#situation(job, options);
    if (!situation) return undefined;
    const wait = this.waits.expected(situation);
    // A site whose gaps the job itself has just filled is one that it will go on using.
    const holding = new Set(
      [...job.tasks.values()].flatMap(({ attempts }) => attempts.map(({ site }) => site)),
    );
    const idle = options.filter((option) => option.idle || holding.has(option.forecast.site));
    return { wait, finish: this.#finish(job, idle.length > 0 ? idle : options.slice(0, 1), wait) };
  }

  /** On the sites of `options`, of which there is at least one. */
  #finish(job: OpenJob, options: readonly Option[], wait: Distribution): Distribution {
    const { record, progress } = job;
    const { needs } = record.work;
    const { prediction } = options.reduce((best, other) =>
      costMs(other.forecast) < costMs(best.forecast) ? other : best,
    );
    const cpus = options.reduce((all, { forecast: { site } }) => {
      const profile = this.matchmaker.profileOf(site);
      return all + (profile ? usableCpus(profile, needs) : 0);
    }, 0);
    return finishOf({
      runtimes: cautiousRuntimes(prediction, job.features.limitMs),
      wait,
      elapsedMs: 0,
      waiting: progress.total - closedCount(progress),
      slots: Math.max(1, Math.min(Math.floor(cpus / needs.cpus), record.concurrency ?? cpus)),
      ended: progress.closed.succeeded,
    });
  }

  #prospect(job: OpenJob, finish: Distribution, wait: Distribution | undefined): Prospect {
    const signs = this.#signs(job, finish, wait);
    const leftMs = this.#leftMs(job);
    // The calibration is of forecasts made before the start, and cannot bring back a deadline that has passed.
    const chance = signs && (wait && leftMs > 0 ? this.calibration.chance(signs) : signs.finishing);
    return {
      ...rangeOf(finish),
      deadlineChance: chance === undefined ? undefined : Math.round(1000 * chance) / 1000,
    };
  }

  #signs(job: OpenJob, finish: Distribution, wait: Distribution | undefined): DeadlineSigns | undefined {
    if (job.record.deadlineMs === undefined) return undefined;
    const leftMs = this.#leftMs(job);
    return { finishing: finish.shareWithin(leftMs), startingEarly: wait?.shareWithin(leftMs / 2) ?? 1 };
  }

  #leftMs({ record: { submittedAt, deadlineMs = 0 } }: OpenJob): number {
    return submittedAt + deadlineMs - this.context.now.wallMs;
  }
}
