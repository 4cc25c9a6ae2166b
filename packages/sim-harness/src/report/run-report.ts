import { HOUR_MS } from '@intertie/core';
import { partition, sumBy } from 'es-toolkit';
import type { Policy } from '../policies/names.ts';
import type { NetworkLoad, Replay, Traffic } from '../replay/replay.ts';
import type { SurvivalBand } from '../replay/survival-calibration.ts';
import type { Job } from '../scenario/jobs.ts';
import type { Site } from '../scenario/model.ts';
import type { Skipped } from '../scenario/usable-rows.ts';
import { type ForecastScores, scoreForecasts } from './forecast-scores.ts';
import {
  acceptedAttempts,
  type JobStats,
  jobStatsOf,
  rounded,
  type Timings,
  timingsOf,
} from './job-stats.ts';

const WIDTH_CLASSES = [1, 2, 8, 32, 128];
/** The wait curve's points run from ten seconds to about eleven days, with four for each factor of ten. */
const CURVE_SECONDS = Array.from({ length: 21 }, (_, step) => Math.round(10 ** (1 + step / 4)));

/** Some jobs under a policy, and the same jobs with every site on its own. */
export interface Group extends JobStats {
  alone: JobStats;
}

export interface SiteReport extends Group {
  name: string;
  cpus: number;
  utilisation: number;
  /** What the site ran for others, and what others ran for it. */
  givenCpuHours: number;
  receivedCpuHours: number;
  /** The attempts that the site began, its own and guests, and how many of them failed. */
  attempts: number;
  failedAttempts: number;
  /** The load is null under any policy but `intertie`. */
  network: NetworkLoad | null;
}

export interface RunReport extends Group {
  scenario: string;
  policy: Policy;
  seed: number;
  skipped: Record<string, Skipped>;
  /** Jobs whose result came from another site. */
  forwarded: number;
  wrongResults: number;
  attempts: number;
  failedAttempts: number;
  /** The bands are empty under any policy but `intertie`. */
  survival: SurvivalBand[];
  /** The share of all CPU time, up to the last submission, that ran tasks. */
  utilisation: number;
  /** CPU time spent on attempts that did not count, and on CPUs held for a guest that had yet to start. */
  wastedCpuHours: number;
  /** The baselines' messages are not modelled. */
  traffic: Traffic;
  sites: SiteReport[];
  widths: (Group & { cpus: string })[];
  /** The jobs of the users who submit through a gateway, and of those who do not. */
  takingPart: Group;
  notTakingPart: Group;
  /** The scores are null unless forecasts were asked for, and some job that had one succeeded. */
  forecasts: ForecastScores | null;
  /** The curve is empty if no job succeeded. */
  waitCurve: { seconds: number; shareLonger: number }[];
}

function groupBy<Key>(jobs: readonly Job[], keyOf: (job: Job) => Key): (key: Key) => Job[] {
  const groups = new Map<Key, Job[]>();
  for (const job of jobs) if (!groups.get(keyOf(job))?.push(job)) groups.set(keyOf(job), [job]);
  return (key) => groups.get(key) ?? [];
}

/** `busy`, `given`, `received` and `wasted` are in CPU-milliseconds. */
const NO_TOTALS = { busy: 0, given: 0, received: 0, wasted: 0, attempts: 0, failedAttempts: 0 };
type SiteTotals = typeof NO_TOTALS;

function totalsBySite({ scenario, attempts }: Replay, spanMs: number): Map<Site, SiteTotals> {
  const siteTotals = new Map(scenario.sites.map((site) => [site, { ...NO_TOTALS }]));
  for (const { job, site, heldMs, startMs, endMs, outcome } of attempts) {
    const [host, home] = [siteTotals.get(site), siteTotals.get(job.home)];
    if (!host || !home) continue;
    host.attempts++;
    host.failedAttempts += Number(outcome === 'failed');
    host.busy += job.cpus * Math.max(0, Math.min(endMs, spanMs) - startMs);
    host.wasted += job.cpus * ((outcome === 'succeeded' ? startMs : endMs) - heldMs);
    if (host === home) continue;
    host.given += job.cpus * (endMs - startMs);
    home.received += job.cpus * (endMs - startMs);
  }
  return siteTotals;
}

export function reportOn(replay: Replay, policy: Policy, alone: Timings): RunReport {
  const { scenario, jobs, seed, traffic } = replay;
  const [timings, accepted] = [timingsOf(replay), acceptedAttempts(replay)];
  const stats = (some: readonly Job[]): Group => ({
    ...jobStatsOf(some, timings),
    alone: jobStatsOf(some, alone),
  });
  const all = stats(jobs);
  const group = (some: readonly Job[]): Group => (some.length === jobs.length ? all : stats(some));
  const lastSubmitMs = jobs.at(-1)?.submitMs ?? 0;
  // If every job was submitted at time zero, the span lasts until the last job ends.
  const spanMs = lastSubmitMs || accepted.reduce((last, { endMs }) => Math.max(last, endMs), 1);
  const siteTotals = [...totalsBySite(replay, spanMs)];
  const total = (part: keyof SiteTotals): number => sumBy(siteTotals, ([, totals]) => totals[part]);
  const cpus = sumBy(scenario.sites, (site) => site.cpus);
  const jobsFrom = groupBy(jobs, ({ home }) => home);
  const jobsWithin = groupBy(jobs, (job) => WIDTH_CLASSES.findLast((least) => job.cpus >= least));
  const [movable, unmovable] = partition(jobs, (job) => job.movable);

  return {
    scenario: scenario.name,
    policy,
    seed,
    skipped: scenario.skipped,
    ...group(jobs),
    forwarded: accepted.filter(({ job, site }) => site !== job.home).length,
    wrongResults: accepted.filter(({ wrong }) => wrong).length,
    attempts: total('attempts'),
    failedAttempts: total('failedAttempts'),
    survival: replay.survival.bands(),
    utilisation: rounded(total('busy') / spanMs / cpus, 4),
    wastedCpuHours: rounded((total('wasted') + replay.unusedCpuMs) / HOUR_MS),
    traffic,
    sites: siteTotals.map(([site, { busy, given, received, attempts, failedAttempts }]) => ({
      name: site.name,
      cpus: site.cpus,
      ...group(jobsFrom(site)),
      utilisation: rounded(busy / spanMs / site.cpus, 4),
      givenCpuHours: rounded(given / HOUR_MS),
      receivedCpuHours: rounded(received / HOUR_MS),
      attempts,
      failedAttempts,
      network: replay.networkLoads.get(site) ?? null,
    })),
    widths: WIDTH_CLASSES.map((least, at) => ({
      cpus: widthLabel(least, WIDTH_CLASSES[at + 1]),
      ...group(jobsWithin(least)),
    })).filter((width) => width.jobs > 0),
    takingPart: group(movable),
    notTakingPart: group(unmovable),
    forecasts: replay.forecasts ? scoreForecasts(jobs, timings, replay.forecasts) : null,
    waitCurve: waitCurveOf(timings, accepted.length),
  };
}

function waitCurveOf({ waitMs: waitsMs }: Timings, succeeded: number): RunReport['waitCurve'] {
  if (succeeded === 0) return [];
  return CURVE_SECONDS.map((seconds) => {
    const longer = waitsMs.filter((waitMs) => waitMs > 1000 * seconds).length;
    return { seconds, shareLonger: rounded(longer / succeeded, 5) };
  });
}

function widthLabel(least: number, next: number | undefined): string {
  if (next === undefined) return `${least}+`;
  return next === least + 1 ? `${least}` : `${least}-${next - 1}`;
}
