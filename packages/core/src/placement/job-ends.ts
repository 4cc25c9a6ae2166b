import type { SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import { closedCount, type JobId } from '../jobs/job.ts';
import { type JobBook, type LiveAttempt, newJob } from '../jobs/job-book.ts';
import type { Lane, OpenJob } from '../jobs/open-job.ts';
import { isActive } from '../jobs/task.ts';
import { Distribution } from '../prediction/distribution.ts';
import type { Situation, WaitHistory } from '../prediction/wait-history.ts';
import type { Reputation } from '../reputation/reputation.ts';
import type { Backlog } from './backlog.ts';
import type { CompetingJobs } from './competing-jobs.ts';
import type { Forecast, RuledOut } from './decision.ts';
import { costMs } from './draw.ts';
import { cautiousRuntimes, finishOf, latestOf, type Remaining, whenFreed, withOverruns } from './finish.ts';
import type { Forecaster, Option } from './forecaster.ts';
import { usableCpus } from './match.ts';
import type { Matchmaker } from './matchmaker.ts';
import type { Openings } from './openings.ts';
import { runsPerTask, unstartedRuns, usableSlots } from './runs-left.ts';

/** How far off a full site's own figure for its wait may be. */
const QUEUE_FACTORS = [0.3, 1, 1, 3, 10];
/** A job that waits, directly or not, for more jobs than this has no estimate. It bounds the cost of one. */
const MAX_AWAITED = 16;
/** How much likelier a sweep is to share its slots with other waiting jobs than to keep them. */
const SHARING_ODDS = 2;

export interface JobEnd {
  finish: Distribution;
  /** Until it starts. Absent once a task runs, and while it waits for other jobs. */
  wait?: Distribution;
}

/** The ends that one question has needed so far, since several jobs may wait for the same one. */
interface Known {
  ends: Map<JobId, JobEnd | undefined>;
  awaitedLeft: number;
}

export interface UnsubmittedEnds {
  overall: JobEnd;
  /** As if the whole job ran there. */
  bySite: { forecast: Forecast; startsNow: boolean; end: JobEnd }[];
  ruledOut: readonly RuledOut[];
}

/** Works out the distribution of a job's end, from its own tasks, the work ahead of it and the jobs that it awaits. */
export class JobEnds {
  constructor(
    private readonly context: Context,
    private readonly jobs: JobBook,
    private readonly matchmaker: Matchmaker,
    private readonly openings: Openings,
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
      const { forecast, idle, queueMs } = option;
      const wait = new Distribution(
        QUEUE_FACTORS.map((factor) => ({
          ms: Math.max(1, factor * queueMs + forecast.stagingMs),
          weight: 1,
        })),
      );
      const end = this.#at(released, [option], [option], { wait, awaited, perTask });
      return { forecast, startsNow: idle && awaited.length === 0, end };
    });
    return { overall, bySite, ruledOut };
  }

  ofOpen(jobs: readonly OpenJob[]): (JobEnd | undefined)[] {
    const ends: Known['ends'] = new Map();
    return jobs.map((job) => this.#endOf(job, { ends, awaitedLeft: MAX_AWAITED }));
  }

  situationOf({ features: { cpus, limitMs } }: OpenJob, options: readonly Option[]): Situation | undefined {
    // Home comes first, if it is among them.
    const option = options.find((each) => each.idle) ?? options[0];
    if (!option) return undefined;
    const { idle, forecast, queueMs } = option;
    const room = idle ? (forecast.site === this.context.settings.self ? 'home' : 'peer') : 'none';
    return { room, cpus, limitMs, guessMs: queueMs + forecast.stagingMs };
  }

  /** For a job with no running task. `awaited` are the ends of the jobs that it waits for. */
  beforeStart(job: OpenJob, options: readonly Option[], awaited: Distribution[] = []): JobEnd | undefined {
    const situation = this.situationOf(job, options);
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

  #optionsFor(job: OpenJob): { options: Option[]; ruledOut: readonly RuledOut[] } {
    // Once every task has had a first run, only the sites that may give them another matter.
    const lane = [...job.lanes].findLast(hasWaitingTasks) ?? job.firstLane;
    const { sites, ruledOut } = this.matchmaker.shortlist(lane);
    this.openings.newRound();
    return { options: sites.map((site) => this.forecaster.at(lane, site)), ruledOut };
  }

  #endOf(job: OpenJob, known: Known): JobEnd | undefined {
    const { id } = job.record;
    if (!known.ends.has(id)) known.ends.set(id, this.#workOut(job, known));
    return known.ends.get(id);
  }

  #workOut(job: OpenJob, known: Known): JobEnd | undefined {
    const isStranded = (lane: Lane): boolean =>
      hasWaitingTasks(lane) && this.matchmaker.shortlist(lane).sites.length === 0;
    if (job.progress.cancelled || [...job.lanes].some(isStranded)) return undefined;
    const live = activeAttemptsOf(job);
    if (live.some(({ attempt }) => this.matchmaker.isAway(attempt.site))) return undefined;
    const running = live.filter(({ attempt }) => attempt.phase === 'running');
    if (running.length > 0) return this.#underWay(job, running);
    const awaited = this.#awaitedEnds(job, known);
    const released = withoutDependencies(job);
    return awaited && this.beforeStart(released, this.#optionsFor(released).options, awaited);
  }

  /** Undefined if any of them cannot be said. */
  #awaitedEnds({ progress }: OpenJob, known: Known): Distribution[] | undefined {
    const ends: Distribution[] = [];
    for (const job of (progress.awaits ?? []).flatMap((id) => this.jobs.get(id) ?? [])) {
      if (!known.ends.has(job.record.id) && known.awaitedLeft-- <= 0) return undefined;
      const end = this.#endOf(job, known);
      if (!end) return undefined;
      ends.push(end.finish);
    }
    return ends;
  }

  /** The job keeps the slots that it has, and its waiting tasks take them as they come free. */
  #underWay(job: OpenJob, running: readonly LiveAttempt[]): JobEnd | undefined {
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
    const rest = this.#finishAmongOthers(job, sites, perTask, {
      runtimes: withOverruns(history, tasks, ended),
      wait: whenFreed(turning, inLastRound / slots),
      rounds: Math.max(runs.most, Math.ceil(runs.all / slots)),
      ended,
    });
    return { finish: latestOf([rest, ...ends]) };
  }

  /** The job starts at the first of `options` to have room, and runs on `used`, of which there is at least one. */
  #at(
    job: OpenJob,
    options: readonly Option[],
    used: readonly Option[],
    { wait, awaited, perTask }: { wait: Distribution; awaited: Distribution[]; perTask: number },
  ): JobEnd {
    const { prediction } = used.reduce((best, other) =>
      costMs(other.forecast) < costMs(best.forecast) ? other : best,
    );
    const slots = this.#slots(job, used.map(siteOf), perTask);
    const isIdle = options.some(({ idle }) => idle);
    const backlog = isIdle ? undefined : this.backlog.leastWait(job, options.map(siteOf));
    const ahead = backlog ? [backlog, ...awaited] : awaited;
    const start = latestOf([wait, ...ahead]);
    const runs = unstartedRuns(job, perTask);
    const finish = this.#finishAmongOthers(job, options.map(siteOf), perTask, {
      runtimes: cautiousRuntimes(prediction, job.features.limitMs),
      wait: start,
      rounds: Math.max(runs.most, Math.ceil(runs.all / slots)),
      ended: job.progress.closed.succeeded,
    });
    // A sum keeps only some of its points, and could come out a little before the work ahead.
    return { finish: latestOf([finish, ...ahead]), wait: awaited.length > 0 ? undefined : start };
  }

  /** A sweep may keep its slots to the end, or have to share all its sites with the other jobs that wait for them. */
  #finishAmongOthers(
    job: OpenJob,
    sites: readonly SiteId[],
    perTask: number,
    alone: Remaining,
  ): Distribution {
    const finish = finishOf(alone);
    const runs = unstartedRuns(job, perTask).all;
    const slowdown = runs > 1 ? this.competing.slowdown(job, sites, runs) : 1;
    if (slowdown === 1) return finish;
    const rounds = Math.ceil((runs * slowdown) / this.#slots(job, sites, perTask, Number.POSITIVE_INFINITY));
    if (rounds <= alone.rounds) return finish;
    return Distribution.mix([
      { belief: finish, weight: 1 },
      { belief: finishOf({ ...alone, rounds }), weight: SHARING_ODDS },
    ]);
  }

  /** How many of its tasks can run at once. */
  #slots(
    { record }: OpenJob,
    sites: readonly SiteId[],
    perTask: number,
    concurrency = record.concurrency ?? Number.POSITIVE_INFINITY,
  ): number {
    const { work } = record;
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
}

function hasWaitingTasks({ unheld, atHome }: Lane): boolean {
  return unheld + atHome.size > 0;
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
  if (!progress.awaits?.length && !job.isDueInputs) return job;
  return newJob(
    record.id,
    record.submittedAt,
    { ...record, after: [], takes: undefined, refresh: undefined },
    taskInputs,
  );
}
