import type { SiteId } from '@intertie/protocol';
import { countBy, minBy, sumBy } from 'es-toolkit';
import type { Context } from '../context/context.ts';
import type { Forecast, RuledOut } from '../jobs/decision.ts';
import { closedCount, type JobId } from '../jobs/job.ts';
import { type JobTable, type LiveAttempt, newJob } from '../jobs/job-table.ts';
import type { OpenJob, PlacementGroup } from '../jobs/open-job.ts';
import { isActive } from '../jobs/task.ts';
import type { Availability } from '../matching/availability.ts';
import { costMs, type Forecaster, type SiteOption } from '../matching/forecaster.ts';
import type { Matchmaker } from '../matching/matchmaker.ts';
import { isLong } from '../matching/transfer-model.ts';
import { Distribution } from '../prediction/distribution.ts';
import type { WaitFeatures, WaitHistory } from '../prediction/wait-history.ts';
import type { Reputation } from '../reputation/reputation.ts';
import type { Backlog } from './backlog.ts';
import type { CompetingJobs } from './competing-jobs.ts';
import { finishOf, latestOf, type Remaining, whenFreed, widenedRuntimes, withOverruns } from './finish.ts';
import { runsPerTask, unstartedRuns, usableSlots } from './runs-left.ts';
import { CASES, roundsOf } from './sweep-rounds.ts';

/** A full site's real wait is assumed to be its advertised wait times one of these factors. */
const QUEUE_FACTORS = [0.3, 1, 1, 3, 10];
/** A job that waits, directly or not, for more jobs than this has no estimate. This bounds an estimate's cost. */
const MAX_AWAITED = 16;

export interface JobEnd {
  finish: Distribution;
  /** The time until the job starts. Absent once a task runs, and while the job waits for other jobs. */
  wait?: Distribution;
}

/** The ends computed so far for one query, since several jobs may wait for the same job. */
interface EndCache {
  ends: Map<JobId, JobEnd | undefined>;
  awaitedLeft: number;
}

/** The sites that a job may use, and the slots that it has there from its first round of tasks. */
interface JobSlots {
  sites: readonly SiteId[];
  slots: number;
  heldBySite: Record<SiteId, number>;
}

export interface UnsubmittedEnds {
  overall: JobEnd;
  /** The end for each site, as if the whole job ran there. */
  bySite: { forecast: Forecast; startsNow: boolean; end: JobEnd }[];
  ruledOut: readonly RuledOut[];
}

/** Works out the distribution of a job's end, from its own tasks, the work ahead of it and the jobs that it awaits. */
export class FinishModel {
  constructor(
    private readonly context: Context,
    private readonly jobs: JobTable,
    private readonly matchmaker: Matchmaker,
    private readonly availability: Availability,
    private readonly forecaster: Forecaster,
    private readonly backlog: Backlog,
    private readonly competing: CompetingJobs,
    private readonly waits: WaitHistory,
    private readonly reputation: Reputation,
  ) {}

  ofUnsubmitted(job: OpenJob): UnsubmittedEnds | undefined {
    const awaited = this.#awaitedEnds(job, { ends: new Map(), awaitedLeft: MAX_AWAITED });
    if (!awaited) return undefined;
    const released = withoutDependencies(job);
    const { options, ruledOut } = this.#optionsFor(released);
    const overall = this.beforeStart(released, options, awaited);
    const perTask = this.#runsPerTask(job);
    if (!overall || !perTask) return undefined;
    const bySite = options.map((option) => {
      const { forecast } = option;
      const wait = advertisedWait(option);
      const end = this.#endAtSites(released, [option], [option], { wait, awaited, perTask });
      return { forecast, startsNow: startsNow(option) && awaited.length === 0, end };
    });
    return { overall, bySite, ruledOut };
  }

  ofOpen(jobs: readonly OpenJob[]): (JobEnd | undefined)[] {
    const ends: EndCache['ends'] = new Map();
    return jobs.map((job) => this.#endOf(job, { ends, awaitedLeft: MAX_AWAITED }));
  }

  waitFeaturesOf(
    { features: { cpus, limitMs } }: OpenJob,
    options: readonly SiteOption[],
  ): WaitFeatures | undefined {
    const option = firstToStart(options);
    if (!option) return undefined;
    const { forecast, queueMs } = option;
    const room = startsNow(option)
      ? forecast.site === this.context.settings.self
        ? 'home'
        : 'peer'
      : 'none';
    return { room, cpus, limitMs, guessMs: queueMs + forecast.stagingMs };
  }

  /** The end of a job with no running task. `awaited` holds the ends of the jobs that it waits for. */
  beforeStart(
    job: OpenJob,
    options: readonly SiteOption[],
    awaited: Distribution[] = [],
  ): JobEnd | undefined {
    const waitFeatures = this.waitFeaturesOf(job, options);
    const perTask = this.#runsPerTask(job);
    const first = firstToStart(options);
    if (!first || !waitFeatures || !perTask) return undefined;
    const live = activeAttemptsOf(job);
    // Home reports the wait of a new task, which includes this job's queued tasks and those behind them.
    const aheadMs = Math.max(
      0,
      waitFeatures.guessMs - (live.length > 0 ? this.backlog.queuedFromMs(job) : 0),
    );
    const sites = options.map(siteOf);
    const isHomeQueue = waitFeatures.room === 'none' && siteOf(first) === this.context.settings.self;
    const guessMs = aheadMs * (isHomeQueue ? this.backlog.shareStayingHome(job, sites) : 1);
    // Earlier jobs' waits say nothing of this job's transfer.
    const wait = isLong(first.forecast.transfer)
      ? advertisedWait(first)
      : this.waits.expected({ ...waitFeatures, guessMs }, this.#waitedMs(job, live));
    // A site whose gaps this job has just filled counts as idle, since the job will keep using it.
    const holding = new Set(live.map(({ attempt }) => attempt.site));
    const idle = options.filter((option) => startsNow(option) || holding.has(option.forecast.site));
    // Sites that are idle now may not be idle after other jobs, or for the further runs of --verify.
    const used = awaited.length > 0 || perTask > 1 ? options : idle.length > 0 ? idle : [first];
    return this.#endAtSites(job, options, used, { wait, awaited, perTask });
  }

  #optionsFor(job: OpenJob): { options: SiteOption[]; ruledOut: readonly RuledOut[] } {
    // Once every task has had a first run, only the sites that may run them again matter.
    const group = [...job.groups].findLast(hasWaitingTasks) ?? job.firstGroup;
    const { sites, ruledOut } = this.matchmaker.shortlist(group);
    this.availability.newRound();
    return { options: sites.map((site) => this.forecaster.at(group, site)), ruledOut };
  }

  #endOf(job: OpenJob, known: EndCache): JobEnd | undefined {
    const { id } = job.record;
    if (!known.ends.has(id)) known.ends.set(id, this.#computeEnd(job, known));
    return known.ends.get(id);
  }

  #computeEnd(job: OpenJob, known: EndCache): JobEnd | undefined {
    const isStranded = (group: PlacementGroup): boolean =>
      hasWaitingTasks(group) && this.matchmaker.shortlist(group).sites.length === 0;
    if (job.progress.cancelled || [...job.groups].some(isStranded)) return undefined;
    const live = activeAttemptsOf(job);
    if (live.some(({ attempt }) => this.matchmaker.isAway(attempt.site))) return undefined;
    const running = live.filter(({ attempt }) => attempt.phase === 'running');
    if (running.length > 0) return this.#endOfRunningJob(job, running);
    const awaited = this.#awaitedEnds(job, known);
    const released = withoutDependencies(job);
    return awaited && this.beforeStart(released, this.#optionsFor(released).options, awaited);
  }

  /** Undefined if any awaited job has no estimate. */
  #awaitedEnds({ progress }: OpenJob, known: EndCache): Distribution[] | undefined {
    const ends: Distribution[] = [];
    for (const job of (progress.awaits ?? []).flatMap((id) => this.jobs.get(id) ?? [])) {
      if (!known.ends.has(job.record.id) && known.awaitedLeft-- <= 0) return undefined;
      const end = this.#endOf(job, known);
      if (!end) return undefined;
      ends.push(end.finish);
    }
    return ends;
  }

  /** Waiting tasks first take over the slots of the job's running tasks, and later those of other work. */
  #endOfRunningJob(job: OpenJob, running: readonly LiveAttempt[]): JobEnd | undefined {
    const tasks = this.backlog.sample(running);
    const [first] = tasks;
    const perTask = this.#runsPerTask(job);
    if (!first || !perTask) return undefined;
    const ends = tasks.map(({ left }) => left);
    const runs = unstartedRuns(job, perTask);
    if (runs.all === 0) return { finish: latestOf(ends) };
    const slowness = tasks.length / sumBy(tasks, (each) => 1 / each.prediction.slowness);
    const history = widenedRuntimes({ ...first.prediction, slowness, doubt: 0 }, job.features.limitMs);
    const ended = job.progress.closed.succeeded;
    // A task that has overrun may keep its slot until all the other tasks are done.
    const onTime = tasks.filter(({ hasOverrun }) => !hasOverrun);
    const freeingSlots = onTime.length > 0 ? onTime : tasks;
    const held = Math.round((running.length * freeingSlots.length) / tasks.length);
    const { sites } = this.matchmaker.shortlist(job.firstGroup);
    const slots = perTask > 1 ? Math.min(held, this.#slots(job, sites, perTask)) : held;
    const inLastRound = ((runs.all - 1) % slots) + 1;
    this.availability.newRound();
    const heldBySite = countBy(running, ({ attempt }) => attempt.site);
    const rest = this.#finishAmongOthers(job, { sites, slots, heldBySite }, perTask, {
      runtimes: withOverruns(history, tasks, ended),
      wait: whenFreed(freeingSlots, inLastRound / slots),
      ended,
    });
    return { finish: latestOf([rest, ...ends]) };
  }

  /** The job starts at whichever of `options` has room first, and initially runs on `used`, which is not empty. */
  #endAtSites(
    job: OpenJob,
    options: readonly SiteOption[],
    used: readonly SiteOption[],
    { wait, awaited, perTask }: { wait: Distribution; awaited: Distribution[]; perTask: number },
  ): JobEnd {
    const { prediction } = used.reduce((best, other) =>
      costMs(other.forecast) < costMs(best.forecast) ? other : best,
    );
    const sites = options.map(siteOf);
    const usedSites = used.map(siteOf);
    const slots = this.#slots(job, usedSites, perTask);
    const heldBySite = Object.fromEntries(
      usedSites.map((site) => [site, this.forecaster.slotsAt(job, site)]),
    );
    const isIdle = used.some(({ idle }) => idle) || options.some(startsNow);
    const backlog = isIdle ? undefined : this.backlog.leastWait(job, sites);
    const ahead = backlog ? [backlog, ...awaited] : awaited;
    const start = latestOf([wait, ...ahead]);
    const finish = this.#finishAmongOthers(job, { sites, slots, heldBySite }, perTask, {
      runtimes: widenedRuntimes(prediction, job.features.limitMs),
      wait: start,
      ended: job.progress.closed.succeeded,
    });
    // Adding distributions is approximate, so the result could otherwise fall just before the work ahead ends.
    return { finish: latestOf([finish, ...ahead]), wait: awaited.length > 0 ? undefined : start };
  }

  /** A sweep gains slots as busy sites come free, and shares them with the other jobs that wait for them. */
  #finishAmongOthers(
    job: OpenJob,
    { sites, slots, heldBySite }: JobSlots,
    perTask: number,
    remaining: Omit<Remaining, 'rounds'>,
  ): Distribution {
    const runs = unstartedRuns(job, perTask);
    if (runs.all <= 1) return finishOf({ ...remaining, rounds: 1 });
    // Under --verify the smaller sites set the pace, so one site's further slots may be of no use.
    const busy =
      perTask > 1 ? [] : sites.map((site) => this.forecaster.busySlotsAt(job, site, heldBySite[site] ?? 0));
    const [runtimeMs, startMs] = [remaining.runtimes.quantile(0.5), remaining.wait.quantile(0.5)];
    const alone = { runs: runs.all, runtimeMs, startMs, slots, busy };
    const shared = { ...alone, slots: perTask > 1 ? this.#slots(job, sites, perTask) : slots };
    const alongside = this.competing.runsAlongside(job, sites, runs.all);
    const byCase = CASES.map((which) => {
      const withOthers = roundsOf({ ...shared, runs: runs.all + alongside[which] }, which);
      // A job with limited concurrency still queues behind the other jobs for each of its tasks.
      const delay = withOthers - roundsOf(shared, which);
      return Math.max(runs.most, withOthers, roundsOf(alone, which, job.record.concurrency) + delay);
    });
    const cases = [...new Set(byCase)].map((rounds) => ({
      distribution: finishOf({ ...remaining, rounds }),
      weight: byCase.filter((each) => each === rounds).length,
    }));
    const [first, second] = cases;
    return first && !second ? first.distribution : Distribution.mix(cases);
  }

  /** How many of the job's tasks the sites can run at once. */
  #slots(job: OpenJob, sites: readonly SiteId[], perTask: number): number {
    const bySite = sites.map((site) => this.forecaster.slotsAt(job, site));
    return Math.max(1, usableSlots(bySite, perTask));
  }

  /** The time since the job's first waiting task was placed, or since submission if the job has only ever waited. */
  #waitedMs({ record, progress }: OpenJob, [first]: readonly LiveAttempt[]): number {
    const { wallMs } = this.context.now;
    const hasOnlyWaited = closedCount(progress) === 0 && !record.after;
    return Math.max(
      0,
      wallMs - (first?.attempt.decision.at ?? (hasOnlyWaited ? record.submittedAt : wallMs)),
    );
  }

  /** How many runs each task needs. Undefined if --verify needs more sites than can be reached. */
  #runsPerTask(job: OpenJob): number | undefined {
    if (job.record.verify === undefined) return 1;
    const { sites } = this.matchmaker.fitting(job.record, job.inputBytes);
    const runs = runsPerTask(job.record.verify, sites, this.reputation);
    return sites.filter((site) => this.matchmaker.isReachable(site)).length < runs ? undefined : runs;
  }
}

function hasWaitingTasks({ unplaced, atHome }: PlacementGroup): boolean {
  return unplaced + atHome.size > 0;
}

function advertisedWait({ queueMs, forecast }: SiteOption): Distribution {
  return new Distribution(
    QUEUE_FACTORS.map((factor) => ({ ms: Math.max(1, factor * queueMs + forecast.stagingMs), weight: 1 })),
  );
}

function startsNow({ idle, forecast }: SiteOption): boolean {
  return idle && !isLong(forecast.transfer);
}

/** Advertised waits are rough, so they are compared only if a long transfer may outweigh them. Home is the first. */
function firstToStart(options: readonly SiteOption[]): SiteOption | undefined {
  const hasLongTransfer = options.some(({ forecast }) => isLong(forecast.transfer));
  const soonest = hasLongTransfer
    ? minBy(options, ({ forecast }) => forecast.waitMs + forecast.stagingMs)
    : options[0];
  return options.find(startsNow) ?? soonest;
}

function siteOf({ forecast }: SiteOption): SiteId {
  return forecast.site;
}

function activeAttemptsOf(job: OpenJob): LiveAttempt[] {
  return [...job.tasks.values()].flatMap((task) =>
    task.attempts.filter(isActive).map((attempt) => ({ job, task, attempt })),
  );
}

/** The job as placement will see it once its dependencies have ended. */
function withoutDependencies(job: OpenJob): OpenJob {
  const { record, progress, taskInputs } = job;
  if (!progress.awaits?.length && !job.needsInputsNow) return job;
  return newJob(
    record.id,
    record.submittedAt,
    { ...record, after: [], takes: undefined, refresh: undefined },
    taskInputs,
  );
}
