import type { SiteId } from '@intertie/protocol';
import { memoize, sumBy } from 'es-toolkit';
import type { AttemptTable } from '../attempts/attempt-table.ts';
import type { Context } from '../context/context.ts';
import type { LiveAttempt } from '../jobs/job-table.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import type { Matchmaker } from '../matching/matchmaker.ts';
import { Distribution } from '../prediction/distribution.ts';
import type { Predictor } from '../prediction/predictor.ts';
import { canExecute } from '../resources/match.ts';
import type { Resources } from '../resources/resources.ts';
import type { CompetingJobs } from './competing-jobs.ts';
import {
  latestOf,
  type RunningTask,
  runningTask,
  sampleEvenly,
  whenFreed,
  widenedRuntimes,
} from './finish.ts';

/** An estimate is made at every submission, so only this many running and queued tasks are sampled. */
const SAMPLED = { running: 16, queued: 4 };
const RESOURCES = ['cpus', 'gpus', 'memoryBytes'] as const;

/** Estimates how long our own placed tasks will occupy the sites. Other people's work only adds to that. */
export class Backlog {
  constructor(
    private readonly context: Context,
    private readonly attempts: AttemptTable,
    private readonly matchmaker: Matchmaker,
    private readonly predictor: Predictor,
    private readonly competing: CompetingJobs,
  ) {}

  /** A sample of running attempts that includes the oldest and the youngest. */
  sample(running: readonly LiveAttempt[]): RunningTask[] {
    const { wallMs } = this.context.now;
    const elapsedMs = ({ attempt }: LiveAttempt): number =>
      Math.max(0, wallMs - (attempt.startedAt ?? wallMs));
    const byAge = running.toSorted((a, b) => elapsedMs(a) - elapsedMs(b));
    return sampleEvenly(byAge, SAMPLED.running).map((live) =>
      runningTask(live.job, this.predictor.predict(live.job.features, live.attempt.site), elapsedMs(live)),
    );
  }

  /** A lower bound on the wait of a job with no running task. Undefined if one of `sites` may be free now. */
  leastWait(job: OpenJob, sites: readonly SiteId[]): Distribution | undefined {
    const { self } = this.context.settings;
    const untilFreed = memoize((site: SiteId) => this.#untilFreed(job, site));
    const behindHeld = atFirstSite(sites, (site) =>
      site === self ? this.#afterQueue(job, untilFreed(site)) : untilFreed(site),
    );
    // Home's queue is bounded and partners queue few of our tasks, so most of a long backlog waits in neither.
    const { sample, cpus } = this.competing.ahead(job, sites);
    const sent = sample.length > 0 ? this.#cpusWaitingAtPartners(job, sites) : 0;
    const cases = [...new Set(cpus)].flatMap((each) => {
      const distribution = this.#waitBehind(job, sample, each + sent, sites, () =>
        atFirstSite(sites, untilFreed),
      );
      return distribution ? { distribution, weight: 1 } : [];
    });
    const behindEarlier = cases.length > 1 ? Distribution.mix(cases) : cases[0]?.distribution;
    const waits = [behindHeld, behindEarlier].filter((wait) => wait !== undefined);
    return waits.length > 0 ? latestOf(waits) : undefined;
  }

  /** The part of a new task's wait at home that is due to this job's queued tasks and its user's later ones. */
  queuedFromMs(job: OpenJob): number {
    const queue = this.#queueOf(job);
    const first = queue.findIndex((live) => live.job === job);
    if (first < 0) return 0;
    const runtimeMs = ({ attempt }: LiveAttempt): number => attempt.decision.candidates[0]?.runtimeMs ?? 0;
    const cpuMs = sumBy(queue.slice(first), (live) => amountOf(live, 'cpus') * runtimeMs(live));
    return cpuMs / Math.max(1, this.#totalAt(this.context.settings.self, job, 'cpus'));
  }

  /** The share of home's queue that will run at home. The rest moves to the CPUs that we hold at `sites`. */
  shareStayingHome(job: OpenJob, sites: readonly SiteId[]): number {
    const { self } = this.context.settings;
    const atPartners = sumBy(sites, (site) =>
      site === self ? 0 : Math.min(this.attempts.peek(site).cpus, this.#totalAt(site, job, 'cpus')),
    );
    if (atPartners === 0) return 1;
    let [queued, leaving] = [0, 0];
    for (const live of this.attempts.peek(self).entries) {
      if (live.attempt.phase !== 'queued') continue;
      queued += amountOf(live, 'cpus');
      // A job sends its queued tasks to partners only once it has no unplaced tasks left.
      if (live.job.firstGroup.ready === 0) leaving += amountOf(live, 'cpus');
    }
    const atHome = Math.max(1, this.#totalAt(self, job, 'cpus'));
    return 1 - (leaving / Math.max(1, queued)) * (atPartners / (atHome + atPartners));
  }

  /** The CPUs of other jobs' tasks that have been sent to partners and have not started. */
  #cpusWaitingAtPartners(job: OpenJob, sites: readonly SiteId[]): number {
    return sites
      .filter((site) => site !== this.context.settings.self)
      .flatMap((site) => [...this.attempts.peek(site).entries])
      .filter((live) => live.job !== job && live.attempt.startedAt === undefined)
      .reduce((sum, live) => sum + amountOf(live, 'cpus'), 0);
  }

  /** The tasks of the job's user in home's queue, in the order in which they will start. */
  #queueOf({ record }: OpenJob): LiveAttempt[] {
    return [...this.attempts.peek(this.context.settings.self).entries].filter(
      ({ job, attempt }) => attempt.phase === 'queued' && job.record.work.owner === record.work.owner,
    );
  }

  /** The time until enough of our running tasks at the site have ended for one of the job's tasks to fit. */
  #untilFreed(job: OpenJob, site: SiteId): Distribution | undefined {
    const running = [...this.attempts.peek(site).entries].filter(
      ({ attempt }) => attempt.phase === 'running',
    );
    const shortages = RESOURCES.flatMap((resource) => {
      const holders = running.filter((live) => amountOf(live, resource) > 0);
      const held = sumBy(holders, (live) => amountOf(live, resource));
      const lacking = held + job.record.work.needs[resource] - this.#totalAt(site, job, resource);
      if (held === 0 || lacking <= 0) return [];
      const tasks = this.sample(holders);
      return whenFreed(tasks, lacking / held, ({ needs }) => needs[resource]);
    });
    return shortages.length > 0 ? latestOf(shortages) : undefined;
  }

  /** Adds the runtime of the tasks that are queued ahead of the job's. */
  #afterQueue(job: OpenJob, freed: Distribution | undefined): Distribution | undefined {
    const { self } = this.context.settings;
    if (job.record.work.interactive) return freed;
    const queue = this.#queueOf(job);
    const first = queue.findIndex((live) => live.job === job);
    const ahead = first < 0 ? queue : queue.slice(0, first);
    const cpus = sumBy(ahead, (live) => amountOf(live, 'cpus'));
    const jobs = ahead.map((live) => live.job);
    return this.#waitBehind(job, jobs, cpus, [self], () => freed) ?? freed;
  }

  /** The time for `sites` to run tasks like those of `ahead`, with `cpus` in all. Only full rounds count as delay. */
  #waitBehind(
    job: OpenJob,
    ahead: readonly OpenJob[],
    cpus: number,
    sites: readonly SiteId[],
    untilFreed: () => Distribution | undefined,
  ): Distribution | undefined {
    const [site] = sites;
    const total = sumBy(sites, (each) => this.#totalAt(each, job, 'cpus'));
    const rounds = Math.floor(cpus / Math.max(1, total));
    if (rounds === 0 || site === undefined) return undefined;
    const sample = sampleEvenly(ahead, SAMPLED.queued);
    return sample.reduce<Distribution | undefined>((wait, { features }) => {
      const runtimes = widenedRuntimes(this.predictor.predict(features, site), features.limitMs);
      const work = runtimes.map((ms) => (ms * rounds) / sample.length);
      return wait ? work.plus(wait) : work;
    }, untilFreed());
  }

  #totalAt(site: SiteId, { record }: OpenJob, resource: keyof Resources): number {
    const nodeClasses = this.matchmaker.profileOf(site)?.nodeClasses ?? [];
    return sumBy(nodeClasses, (node) =>
      canExecute(node, record.work.needs) ? node.nodes * node[resource] : 0,
    );
  }
}

/** The shortest of the sites' waits. Undefined if any site has no wait. */
function atFirstSite(
  sites: readonly SiteId[],
  waitAt: (site: SiteId) => Distribution | undefined,
): Distribution | undefined {
  const waits: Distribution[] = [];
  // Any site can end the search early, so home, which is first and costliest to compute, is tried last.
  for (const site of sites.toReversed()) {
    const wait = waitAt(site);
    if (!wait) return undefined;
    waits.push(wait);
  }
  return Distribution.combine(waits, (durations) => Math.min(...durations));
}

function amountOf({ job }: LiveAttempt, resource: keyof Resources): number {
  return job.record.work.needs[resource];
}
