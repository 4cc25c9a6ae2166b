import { LIMITS, type RuntimeEstimate, type SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { OpenRecords } from '../driver/records.ts';
import { BoundedTable } from './bounded-table.ts';
import type { Features } from './features.ts';
import { type LogStats, medianOf, type WorkloadHistory, withSample } from './log-stats.ts';
import type { Basis, Prediction, Predictor } from './predictor.ts';
import { HOME_SLOWNESS, type Slowness, UNKNOWN_SLOWNESS, withRatio } from './slowness.ts';

const DEFAULT_RUNTIME_MS = 60_000;
const UNINFORMED_SPREAD = 1;
/** How far one workload's speed at a site strays from that site's usual speed, as a variance of logarithms. */
const AFFINITY_VARIANCE = 0.2 ** 2;
/** Below this a runtime is mostly start-up, and says nothing of a site's speed. */
const MIN_SPEED_SAMPLE_MS = 200;
/** A site's word about itself never counts for more than this many of our own samples. */
const GOSSIP_SAMPLES = 8;

/** What a workload's history says, before any site is named. */
interface Baseline extends Omit<Prediction, 'doubt'> {
  features: Features;
  history: WorkloadHistory | undefined;
}

/**
 * Predicts from the most specific history that it has, scaled by the site's slowness, which is
 * learned from workloads that ran both there and at home. The workload's own runs at the site
 * correct that, as far as they stand out from its noise.
 */
export class HistoryPredictor implements Predictor {
  readonly #workloads: BoundedTable<'workload'>;
  /** Scaled to home's speed. */
  readonly #habits: BoundedTable<'habit'>;
  readonly #slowness: Map<string, Slowness>;
  readonly #gossiped = new Map<SiteId, readonly RuntimeEstimate[]>();
  /** Our own latest estimates, oldest first. Replaced, never changed, since adverts share it. */
  #recentHere: RuntimeEstimate[] = [];
  /** A placement asks about one job for many sites in a row. */
  #lastBaseline: Baseline | undefined;

  constructor(
    private readonly context: Context,
    stored: OpenRecords,
  ) {
    this.#workloads = new BoundedTable(context, 'workload', stored.workload);
    this.#habits = new BoundedTable(context, 'habit', stored.habit);
    this.#slowness = stored.slowness;
    for (const [workload, { bySite }] of stored.workload) {
      const here = bySite[context.settings.self];
      if (here) this.#noteRecent(Number(workload), here);
    }
  }

  predict(features: Features, site: SiteId): Prediction {
    if (this.#lastBaseline?.features !== features) this.#lastBaseline = this.#baseline(features);
    let { basis, medianMs, spread } = this.#lastBaseline;
    const slowness = this.#slownessOf(site);
    let variance = slowness.variance;
    medianMs *= Math.exp(slowness.mean);

    const own = this.#lastBaseline.history?.bySite[site];
    const there = own ?? beliefIn(this.#gossiped.get(site), features.workload);
    if (there) {
      basis = own ? 'ran-there' : 'gossiped';
      spread = spreadOf(there);
      const prior = variance + AFFINITY_VARIANCE;
      const weight = prior / (prior + spread ** 2 / there.samples);
      medianMs *= (medianOf(there) / medianMs) ** weight;
      variance *= 1 - weight;
    }
    medianMs = Math.max(1, Math.min(medianMs, features.timeLimitMs ?? LIMITS.durationMs));
    return { basis, medianMs, spread, doubt: Math.sqrt(variance) };
  }

  observe({ workload, habit }: Features, site: SiteId, reportedMs: number): void {
    const { self } = this.context.settings;
    const runtimeMs = Math.min(Math.max(reportedMs, 1), LIMITS.durationMs);
    const { anywhere, bySite = {} } = this.#workloads.get(workload) ?? ({} as Partial<WorkloadHistory>);
    const [atHome, there] = [bySite[self], withSample(bySite[site], runtimeMs)];
    if (site !== self && atHome && Math.min(runtimeMs, medianOf(atHome)) >= MIN_SPEED_SAMPLE_MS) {
      const noise = spreadOf(there) ** 2 + spreadOf(atHome) ** 2 / atHome.samples;
      const slowness = withRatio(this.#slownessOf(site), runtimeMs / medianOf(atHome), noise);
      this.#slowness.set(site, slowness);
      this.context.put('slowness', site, slowness);
    }
    bySite[site] = there;
    if (site === self) this.#noteRecent(workload, there);
    const homeMs = runtimeMs / Math.exp(this.#slownessOf(site).mean);
    this.#workloads.set(workload, { anywhere: withSample(anywhere, homeMs), bySite });
    this.#habits.set(habit, withSample(this.#habits.get(habit), homeMs));
    this.#lastBaseline = undefined;
  }

  hear(site: SiteId, estimates: readonly RuntimeEstimate[]): void {
    this.#gossiped.set(site, estimates);
    this.#lastBaseline = undefined;
  }

  estimates(): RuntimeEstimate[] {
    return this.#recentHere;
  }

  /** At home's speed. */
  #baseline(features: Features): Baseline {
    const { workload, habit, timeLimitMs } = features;
    const history = this.#workloads.get(workload);
    const from = (basis: Basis, medianMs: number, spread: number): Baseline => ({
      features,
      history,
      basis,
      medianMs,
      spread,
    });
    const elsewhere = history?.anywhere ?? this.#gossipedAnywhere(workload);
    if (elsewhere) return from('ran-elsewhere', medianOf(elsewhere), spreadOf(elsewhere));
    const similar = this.#habits.get(habit);
    if (similar)
      return from('same-program', medianOf(similar), Math.max(spreadOf(similar), UNINFORMED_SPREAD));
    if (timeLimitMs === undefined) return from('default', DEFAULT_RUNTIME_MS, UNINFORMED_SPREAD);
    return from('time-limit', timeLimitMs / 2, UNINFORMED_SPREAD);
  }

  #slownessOf(site: SiteId): Slowness {
    return site === this.context.settings.self
      ? HOME_SLOWNESS
      : (this.#slowness.get(site) ?? UNKNOWN_SLOWNESS);
  }

  /** The geometric mean of what peers say, each scaled to home's speed. */
  #gossipedAnywhere(workload: number): LogStats | undefined {
    let pooled: LogStats | undefined;
    for (const [site, estimates] of this.#gossiped) {
      const stats = beliefIn(estimates, workload);
      if (stats) pooled = withSample(pooled, medianOf(stats) / Math.exp(this.#slownessOf(site).mean));
    }
    return pooled;
  }

  #noteRecent(workload: number, stats: LogStats): void {
    const medianMs = Math.min(Math.round(medianOf(stats)), LIMITS.durationMs);
    const others = this.#recentHere.filter((estimate) => estimate.workload !== workload);
    others.push({ workload, medianMs, spread: Math.sqrt(stats.variance), samples: stats.samples });
    this.#recentHere = others.slice(-LIMITS.runtimeEstimates);
  }
}

function beliefIn(estimates: readonly RuntimeEstimate[] | undefined, workload: number): LogStats | undefined {
  const found = estimates?.find((estimate) => estimate.workload === workload);
  return (
    found && {
      mean: Math.log(found.medianMs),
      variance: found.spread ** 2,
      samples: Math.min(found.samples, GOSSIP_SAMPLES),
    }
  );
}

/** One sample shows no variance, so the uninformed one counts as a sample too. */
function spreadOf({ samples, variance }: LogStats): number {
  return Math.sqrt((samples * variance + UNINFORMED_SPREAD ** 2) / (samples + 1));
}
