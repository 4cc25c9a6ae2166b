import type { SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import { closedCount, type JobId, jobState } from '../jobs/job.ts';
import { type JobBook, type LiveAttempt, newJob } from '../jobs/job-book.ts';
import type { Lane, OpenJob } from '../jobs/open-job.ts';
import { isActive } from '../jobs/task.ts';
import type { DeadlineCalibration, DeadlineSigns } from '../prediction/calibration.ts';
import { Distribution } from '../prediction/distribution.ts';
import type { Basis } from '../prediction/predictor.ts';
import type { Situation, WaitHistory } from '../prediction/wait-history.ts';
import type { Reputation } from '../reputation/reputation.ts';
import type { Backlog } from './backlog.ts';
import type { RuledOut } from './decision.ts';
import { costMs } from './draw.ts';
import {
  cautiousRuntimes,
  type FinishRange,
  finishOf,
  latestOf,
  rangeOf,
  whenFreed,
  withOverruns,
} from './finish.ts';
import type { Forecaster, Option } from './forecaster.ts';
import { usableCpus } from './match.ts';
import type { Matchmaker } from './matchmaker.ts';
import type { Openings } from './openings.ts';
import { runsPerTask, unstartedRuns, usableSlots } from './runs-left.ts';

/** How far off a full site's own figure for its wait may be. */
const QUEUE_FACTORS = [0.3, 1, 1, 3, 10];
/** A job that waits, directly or not, for more jobs than this has no estimate. It bounds the cost of one. */
const MAX_AWAITED = 16;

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

interface Outlook {
  finish: Distribution;
  /** Until it starts. Absent once a task runs, and while it waits for other jobs. */
  wait?: Distribution;
}

/** The outlooks that one question has needed so far, since several jobs may wait for the same one. */
interface Known {
  outlooks: Map<JobId, Outlook | undefined>;
  awaitedLeft: number;
}

/** Says when a job will end, and learns from when jobs did. Nothing here places a task. */
export class Estimator {
  constructor(
    private readonly context: Context,
    private readonly matchmaker: Matchmaker,
    private readonly openings: Openings,
    private readonly forecaster: Forecaster,
    private readonly waits: WaitHistory,
    private readonly calibration: DeadlineCalibration,
    private readonly jobs: JobBook,
    private readonly backlog: Backlog,
    private readonly reputation: Reputation,
  ) {}

  /** For a job that has not been submitted. Undefined if no site could take it, or a job that it waits for has none. */
  estimate(job: OpenJob): Estimate | undefined {
    const awaited = this.#awaitedEnds(job, { outlooks: new Map(), awaitedLeft: MAX_AWAITED });
    if (!awaited) return undefined;
    const released = withoutDependencies(job);
    const { options, ruledOut } = this.#optionsFor(released);
    const overall = this.#beforeStart(released, options, awaited);
    const perTask = this.#runsPerTask(job);
    if (!overall || !perTask) return undefined;
    const sites = options.map((option) => {
      const { site, stagingMs, runtimeMs, basis, survival } = option.forecast;
      const wait = new Distribution(
        QUEUE_FACTORS.map((factor) => ({ ms: Math.max(1, factor * option.queueMs + stagingMs), weight: 1 })),
      );
      return {
        site,
        startsNow: option.idle && awaited.length === 0,
        runtimeMs,
        basis,
        survival,
        ...this.#prospect(job, this.#at(released, [option], [option], { wait, awaited, perTask })),
      };
    });
    const byFinish = sites.sort((a, b) => a.likelyMs - b.likelyMs);
    return { ...this.#prospect(job, overall), sites: byFinish, ruledOut };
  }

  /**
   * For each of some open jobs, and for the end of them all. A job has none while no site could take one of its tasks,
   * while a site that holds one is away, or while a job that it waits for has none.
   */
  prospectsOf(jobs: readonly OpenJob[]): { each: (Prospect | undefined)[]; all?: Prospect } {
    const outlooks: Known['outlooks'] = new Map();
    const each = jobs.map((job) => {
      const outlook = this.#outlook(job, { outlooks, awaitedLeft: MAX_AWAITED });
      return outlook && this.#prospect(job, outlook);
    });
    const ends = jobs.flatMap(({ record }) => outlooks.get(record.id)?.finish ?? []);
    if (ends.length === 0 || ends.length < jobs.length) return { each };
    const chances = each.flatMap((prospect) => prospect?.deadlineChance ?? []);
    const deadlineChance = chances.length > 0 ? Math.min(...chances) : undefined;
    return { each, all: { ...rangeOf(latestOf(ends)), deadlineChance } };
  }

  /** Notes how things stand as a job is first placed, to learn from what then happens. */
  onFirstLook(job: OpenJob, options: readonly Option[]): void {
    job.situation = this.#situation(job, options);
    const overall = job.record.deadlineMs === undefined ? undefined : this.#beforeStart(job, options);
    job.deadlineSigns = overall && this.#signs(job, overall);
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

  #outlook(job: OpenJob, known: Known): Outlook | undefined {
    const { id } = job.record;
    if (!known.outlooks.has(id)) known.outlooks.set(id, this.#newOutlook(job, known));
    return known.outlooks.get(id);
  }

  #newOutlook(job: OpenJob, known: Known): Outlook | undefined {
    const isStranded = (lane: Lane): boolean =>
      lane.unheld + lane.atHome.size > 0 && this.matchmaker.shortlist(lane).sites.length === 0;
    if (job.progress.cancelled || [...job.lanes].some(isStranded)) return undefined;
    const live = activeAttemptsOf(job);
    if (live.some(({ attempt }) => this.matchmaker.isAway(attempt.site))) return undefined;
    const running = live.filter(({ attempt }) => attempt.phase === 'running');
    if (running.length > 0) return this.#underWay(job, running);
    const awaited = this.#awaitedEnds(job, known);
    const released = withoutDependencies(job);
    return awaited && this.#beforeStart(released, this.#optionsFor(released).options, awaited);
  }

  /** Undefined if any of them cannot be said. */
  #awaitedEnds({ progress }: OpenJob, known: Known): Distribution[] | undefined {
    const ends: Distribution[] = [];
    for (const job of (progress.awaits ?? []).flatMap((id) => this.jobs.get(id) ?? [])) {
      if (!known.outlooks.has(job.record.id) && known.awaitedLeft-- <= 0) return undefined;
      const outlook = this.#outlook(job, known);
      if (!outlook) return undefined;
      ends.push(outlook.finish);
    }
    return ends;
  }

  /** The job keeps the slots that it has, and its waiting tasks take them as they come free. */
  #underWay(job: OpenJob, running: readonly LiveAttempt[]): Outlook | undefined {
    const tasks = this.backlog.sample(running);
    const [first] = tasks;
    const perTask = this.#runsPerTask(job);
    if (!first || !perTask) return undefined;
    const ends = tasks.map(({ left }) => left);
    const runs = unstartedRuns(job, perTask);
    if (runs.all === 0) return { finish: latestOf(ends) };
    const slowness = tasks.length / tasks.reduce((speeds, each) => speeds + 1 / each.prediction.slowness, 0);
    const history = cautiousRuntimes({ ...first.prediction, slowness, doubt: 0 }, job.features.limitMs);
    const ended = job.progress.closed.succeeded;
    // A straggler's slot may not come free while the others get through the rest.
    const punctual = tasks.filter(({ hasOverrun }) => !hasOverrun);
    const turning = punctual.length > 0 ? punctual : tasks;
    const held = Math.round((running.length * turning.length) / tasks.length);
    const { sites } = this.matchmaker.shortlist(job.firstLane);
    const slots = perTask > 1 ? Math.min(held, this.#slots(job, sites, perTask)) : held;
    const inLastRound = ((runs.all - 1) % slots) + 1;
    const rest = finishOf({
      runtimes: withOverruns(history, tasks, ended),
      wait: whenFreed(turning, inLastRound / slots),
      rounds: Math.max(runs.most, Math.ceil(runs.all / slots)),
      ended,
    });
    return { finish: latestOf([rest, ...ends]) };
  }

  /** For a job with no running task. `awaited` are the ends of the jobs that it waits for. */
  #beforeStart(job: OpenJob, options: readonly Option[], awaited: Distribution[] = []): Outlook | undefined {
    const situation = this.#situation(job, options);
    const perTask = this.#runsPerTask(job);
    if (!situation || !perTask) return undefined;
    const live = activeAttemptsOf(job);
    // Home's figure is for a newcomer, who would also wait for this job and for those behind it.
    const guessMs = Math.max(0, situation.guessMs - (live.length > 0 ? this.backlog.queuedFromMs(job) : 0));
    const wait = this.waits.expected({ ...situation, guessMs }, this.#waitedMs(job, live));
    // A site whose gaps the job itself has just filled is one that it will go on using.
    const holding = new Set(live.map(({ attempt }) => attempt.site));
    const idle = options.filter((option) => option.idle || holding.has(option.forecast.site));
    // Which sites are idle now says nothing of the time after other jobs, or of further runs.
    const used = awaited.length > 0 || perTask > 1 ? options : idle.length > 0 ? idle : options.slice(0, 1);
    return this.#at(job, options, used, { wait, awaited, perTask });
  }

  /** The job starts at the first of `options` to have room, and runs on `used`, of which there is at least one. */
  #at(
    job: OpenJob,
    options: readonly Option[],
    used: readonly Option[],
    { wait, awaited, perTask }: { wait: Distribution; awaited: Distribution[]; perTask: number },
  ): Outlook {
    const { prediction } = used.reduce((best, other) =>
      costMs(other.forecast) < costMs(best.forecast) ? other : best,
    );
    const slots = this.#slots(job, used.map(siteOf), perTask);
    const isIdle = options.some(({ idle }) => idle);
    const backlog = isIdle ? undefined : this.backlog.leastWait(job, options.map(siteOf));
    const ahead = backlog ? [backlog, ...awaited] : awaited;
    const start = latestOf([wait, ...ahead]);
    const runs = unstartedRuns(job, perTask);
    const finish = finishOf({
      runtimes: cautiousRuntimes(prediction, job.features.limitMs),
      wait: start,
      rounds: Math.max(runs.most, Math.ceil(runs.all / slots)),
      ended: job.progress.closed.succeeded,
    });
    // A sum keeps only some of its points, and could come out a little before the work ahead.
    return { finish: latestOf([finish, ...ahead]), wait: awaited.length > 0 ? undefined : start };
  }

  /** How many of its tasks can run at once. */
  #slots({ record }: OpenJob, sites: readonly SiteId[], perTask: number): number {
    const { work, concurrency = Number.POSITIVE_INFINITY } = record;
    const bySite = sites.map((site) => {
      const profile = this.matchmaker.profileOf(site);
      return profile ? usableCpus(profile, work.needs) / work.needs.cpus : 0;
    });
    return Math.max(1, Math.min(usableSlots(bySite, perTask), concurrency));
  }

  /** Since its first waiting task was placed, or else since its submission if it has waited ever since. */
  #waitedMs({ record, progress }: OpenJob, [first]: readonly LiveAttempt[]): number {
    const { wallMs } = this.context.now;
    const hasOnlyWaited = closedCount(progress) === 0 && !record.after;
    return Math.max(
      0,
      wallMs - (first?.attempt.decision.at ?? (hasOnlyWaited ? record.submittedAt : wallMs)),
    );
  }

  /** Undefined if fewer sites can be reached than must agree. */
  #runsPerTask(job: OpenJob): number | undefined {
    if (job.record.verify === undefined) return 1;
    const { sites } = this.matchmaker.fitting(job.record, job.inputBytes);
    const runs = runsPerTask(job.record.verify, sites, this.reputation);
    return sites.filter((site) => this.matchmaker.isReachable(site)).length < runs ? undefined : runs;
  }

  #prospect(job: OpenJob, outlook: Outlook): Prospect {
    const signs = this.#signs(job, outlook);
    const leftMs = this.#leftMs(job);
    // The calibration is of forecasts made before the start, and cannot bring back a deadline that has passed.
    const chance = signs && (outlook.wait && leftMs > 0 ? this.calibration.chance(signs) : signs.finishing);
    return {
      ...rangeOf(outlook.finish),
      deadlineChance: chance === undefined ? undefined : Math.round(1000 * chance) / 1000,
    };
  }

  #signs(job: OpenJob, { finish, wait }: Outlook): DeadlineSigns | undefined {
    if (job.record.deadlineMs === undefined) return undefined;
    const leftMs = this.#leftMs(job);
    return { finishing: finish.shareWithin(leftMs), startingEarly: wait?.shareWithin(leftMs / 2) ?? 1 };
  }

  #leftMs({ record: { submittedAt, deadlineMs = 0 } }: OpenJob): number {
    return submittedAt + deadlineMs - this.context.now.wallMs;
  }
}

function siteOf({ forecast }: Option): SiteId {
  return forecast.site;
}

function activeAttemptsOf(job: OpenJob): LiveAttempt[] {
  return [...job.tasks.values()].flatMap((task) =>
    task.attempts.filter(isActive).map((attempt) => ({ job, task, attempt })),
  );
}

/** The job as placement will see it once its turn has come. */
function withoutDependencies(job: OpenJob): OpenJob {
  const { record, progress, taskInputs } = job;
  if (!progress.awaits?.length && !record.takes) return job;
  return newJob(record.id, record.submittedAt, { ...record, after: [], takes: undefined }, taskInputs);
}
