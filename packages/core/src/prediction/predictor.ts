import { LIMITS, type RuntimeEstimate, type SiteId } from '@intertie/protocol';
import { clamp } from 'es-toolkit';
import type { Stored, TableWriter } from '../context/context.ts';
import { type Baseline, type Basis, baselineOf } from './baseline.ts';
import { BoundedTable } from './bounded-table.ts';
import type { Distribution } from './distribution.ts';
import type { Features } from './features.ts';
import { type LogStats, medianOf, type WorkloadHistory, withSample } from './log-stats.ts';
import { isSameWork, type Run, withRun } from './similar-runs.ts';
import { SiteSpeeds, type SpeedTables } from './site-speeds.ts';

/** Baselines are cached, since each takes a sort and a waiting job needs its own repeatedly. Must be a power of two. */
const BASELINES_KEPT = 512;
const STEADY_VARIANCE = 0.3 ** 2;
const NO_RUNS: readonly Run[] = [];

export interface Prediction {
  /** The best single guess. */
  likelyMs: number;
  /** Runtimes at home's speed. Multiply by `slowness` to get those at the site. */
  runtimes: Distribution;
  slowness: number;
  /** The uncertainty of this site's speed relative to home's, as the standard deviation of its logarithm. */
  doubt: number;
  basis: Basis;
}

/** The figure that schedulers plan with, and that offers carry. */
export function expectedMs({ likelyMs }: Prediction): number {
  return Math.ceil(likelyMs);
}

export type RuntimeTables = SpeedTables & { workload: WorkloadHistory; runs: Run[] };

/** Predicts a task's runtime at a site: at home from the user's recent runs anywhere, scaled by the site's speed. */
export class Predictor {
  readonly #self: SiteId;
  readonly #runs: BoundedTable<'runs', Run[]>;
  readonly #workloads: BoundedTable<'workload', WorkloadHistory>;
  readonly #speeds: SiteSpeeds;
  /** This site's latest estimates, oldest first. The list is replaced and never mutated, since adverts share it. */
  #recentHere: RuntimeEstimate[] = [];
  /** A cache with one slot for each hash of a task's features. An entry holds until its user's next run ends. */
  readonly #baselines: (Baseline & { features: Features; runs: readonly Run[] })[] = new Array(
    BASELINES_KEPT,
  );

  constructor(self: SiteId, records: TableWriter<RuntimeTables>, stored: Stored<RuntimeTables>) {
    this.#self = self;
    this.#runs = new BoundedTable(records, 'runs', stored.runs);
    this.#workloads = new BoundedTable(records, 'workload', stored.workload);
    this.#speeds = new SiteSpeeds(self, records, stored, (workload) => this.#homeMsOf(workload));
    for (const [workload, { [self]: here }] of stored.workload)
      if (here) this.#noteRecent(Number(workload), here);
  }

  predict(features: Features, site: SiteId): Prediction {
    const { basis, runtimes, likelyMs } = this.baseline(features);
    const { mean, variance } = this.#speeds.slownessOf(site);
    const slowness = Math.exp(mean);
    const scaledMs = clamp(likelyMs * slowness, 1, LIMITS.durationMs);
    return { basis, likelyMs: scaledMs, runtimes, slowness, doubt: Math.sqrt(variance) };
  }

  /** Refines the basis by whether there were runs at that very site. Only `explain` needs this. */
  basisAt({ workload }: Features, site: SiteId, { basis }: Prediction): Basis {
    if (basis !== 'ran-elsewhere') return basis;
    if (this.#workloads.get(workload)?.[site]) return 'ran-there';
    return this.#speeds.estimateBy(site, workload) ? 'gossiped' : basis;
  }

  /** How many times longer tasks take there than at home. */
  slownessAt(site: SiteId): number {
    return Math.exp(this.#speeds.slownessOf(site).mean);
  }

  /** Learns from a task that succeeded: one of ours at any site, or a guest here. */
  observe(features: Features, site: SiteId, reportedMs: number): void {
    const { workload, user } = features;
    const runtimeMs = clamp(reportedMs, 1, LIMITS.durationMs);
    const runs = user === undefined ? NO_RUNS : (this.#runs.get(user) ?? NO_RUNS);
    const peer = site === this.#self ? undefined : site;
    if (peer) this.learnSpeed(peer, features, runtimeMs, runs);
    if (user !== undefined) this.#runs.set(user, withRun(runs, features, runtimeMs, peer));

    const bySite = this.#workloads.get(workload) ?? {};
    const siteStats = withSample(bySite[site], runtimeMs);
    bySite[site] = siteStats;
    this.#workloads.set(workload, bySite);
    if (!peer) this.#noteRecent(workload, siteStats);
  }

  /** Replaces the runtimes that `site` has gossiped about itself. */
  receive(site: SiteId, estimates: readonly RuntimeEstimate[]): void {
    this.#speeds.receive(site, estimates);
  }

  /** The runtimes at this site, for our advert. */
  estimates(): RuntimeEstimate[] {
    return this.#recentHere;
  }

  /** Compares a run at another site with the same work at home. */
  protected learnSpeed(site: SiteId, features: Features, runtimeMs: number, runs: readonly Run[]): void {
    const homeRun = runs.find(
      (run) => !run.site && run.limitMs === features.limitMs && isSameWork(run, features),
    );
    // A sweep's recent runs may all have been elsewhere. Its usual runtime at home then serves, if it varies little.
    const homeMs = homeRun?.ms ?? this.#homeMsOf(features.workload, STEADY_VARIANCE);
    if (homeMs !== undefined) this.#speeds.compare(site, runtimeMs, homeMs);
  }

  protected baseline(features: Features): Baseline {
    const { workload, user = 0, limitMs } = features;
    const runs = this.#runs.get(user) ?? NO_RUNS;
    const cacheSlot = (workload + limitMs / 1000) & (BASELINES_KEPT - 1);
    const known = this.#baselines[cacheSlot];
    if (known?.runs === runs && known.features === features) return known;
    const slownessOf = (site: SiteId): number => this.slownessAt(site);
    const { basis, runtimes, likelyMs } = baselineOf(features, runs, slownessOf, () =>
      this.#bestKnown(workload),
    );
    this.#baselines[cacheSlot] = { basis, runtimes, likelyMs, features, runs };
    return this.#baselines[cacheSlot];
  }

  /** The site at which we have seen the workload most, or else a site that has gossiped its runtime. */
  #bestKnown(workload: number): { site: SiteId; stats: LogStats } | undefined {
    const [seen] = Object.entries(this.#workloads.get(workload) ?? {}).sort(
      ([, a], [, b]) => b.samples - a.samples,
    );
    if (seen) return { site: seen[0] as SiteId, stats: seen[1] };
    const reported = this.#speeds.anyEstimate(workload);
    if (!reported) return undefined;
    const { medianMs, spread, samples } = reported.estimate;
    return { site: reported.site, stats: { mean: Math.log(medianMs), variance: spread ** 2, samples } };
  }

  #homeMsOf(workload: number, maxVariance = Infinity): number | undefined {
    const here = this.#workloads.get(workload)?.[this.#self];
    return here && here.variance <= maxVariance ? medianOf(here) : undefined;
  }

  #noteRecent(workload: number, stats: LogStats): void {
    const medianMs = Math.min(Math.round(medianOf(stats)), LIMITS.durationMs);
    const others = this.#recentHere.filter((estimate) => estimate.workload !== workload);
    if (others.length === LIMITS.runtimeEstimates) others.shift();
    others.push({ workload, medianMs, spread: Math.sqrt(stats.variance), samples: stats.samples });
    this.#recentHere = others;
  }
}
