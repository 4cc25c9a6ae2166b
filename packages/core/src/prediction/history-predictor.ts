import { LIMITS, type RuntimeEstimate, type SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { OpenRecords } from '../driver/records.ts';
import { BoundedTable } from './bounded-table.ts';
import type { Features } from './features.ts';
import { type LogStats, medianOf, type WorkloadHistory, withSample } from './log-stats.ts';
import type { Basis, Prediction, Predictor } from './predictor.ts';

const DEFAULT_RUNTIME_MS = 60_000;
const UNINFORMED_SPREAD = 1;
const UNKNOWN_SPEED_DOUBT = 0.3;
/** Below this a runtime is mostly start-up, and says nothing of a site's speed. */
const MIN_SPEED_SAMPLE_MS = 200;
/** A site's word about itself never counts for more than this many of our own samples. */
const GOSSIP_SAMPLES = 2;

/**
 * Predicts from the most specific history that it has. Where a workload has not run at a site, its
 * runtime elsewhere is scaled by the site's slowness, learned from workloads that ran at both.
 */
export class HistoryPredictor implements Predictor {
  readonly #workloads: BoundedTable<'workload'>;
  /** Scaled to home's speed. */
  readonly #habits: BoundedTable<'habit'>;
  readonly #slowness: Map<string, LogStats>;
  readonly #gossiped = new Map<SiteId, readonly RuntimeEstimate[]>();
  /** Our own latest estimates, oldest first. Replaced, never changed, since adverts share it. */
  #recentHere: RuntimeEstimate[] = [];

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
    const history = this.#workloads.get(features.workload);
    const own = history?.bySite[site];
    const there = own ?? beliefIn(this.#gossiped.get(site), features.workload);
    const samples = (there ?? this.#slowness.get(site))?.samples ?? 0;
    const prediction = there
      ? predicted(own ? 'ran-there' : 'gossiped', there)
      : this.#atHomeSpeed(features, history);
    const medianMs = there ? prediction.medianMs : prediction.medianMs * this.#slownessOf(site);
    prediction.medianMs = Math.max(1, Math.min(medianMs, features.timeLimitMs ?? LIMITS.durationMs));
    if (site !== this.context.settings.self) prediction.doubt = UNKNOWN_SPEED_DOUBT / Math.sqrt(1 + samples);
    return prediction;
  }

  observe({ workload, habit }: Features, site: SiteId, reportedMs: number): void {
    const { self } = this.context.settings;
    const runtimeMs = Math.min(Math.max(reportedMs, 1), LIMITS.durationMs);
    const { anywhere, bySite = {} } = this.#workloads.get(workload) ?? ({} as Partial<WorkloadHistory>);
    const atHome = bySite[self];
    if (site !== self && atHome && Math.min(runtimeMs, medianOf(atHome)) >= MIN_SPEED_SAMPLE_MS) {
      const slowness = withSample(this.#slowness.get(site), runtimeMs / medianOf(atHome));
      this.#slowness.set(site, slowness);
      this.context.put('slowness', site, slowness);
    }
    const there = withSample(bySite[site], runtimeMs);
    bySite[site] = there;
    if (site === self) this.#noteRecent(workload, there);
    const homeMs = runtimeMs / this.#slownessOf(site);
    this.#workloads.set(workload, { anywhere: withSample(anywhere, homeMs), bySite });
    this.#habits.set(habit, withSample(this.#habits.get(habit), homeMs));
  }

  hear(site: SiteId, estimates: readonly RuntimeEstimate[]): void {
    this.#gossiped.set(site, estimates);
  }

  estimates(): RuntimeEstimate[] {
    return this.#recentHere;
  }

  /** For a site where nobody has seen the workload run. */
  #atHomeSpeed({ workload, habit, timeLimitMs }: Features, history: WorkloadHistory | undefined): Prediction {
    const elsewhere = history?.anywhere ?? this.#gossipedAnywhere(workload);
    if (elsewhere) return predicted('ran-elsewhere', elsewhere);
    const similar = this.#habits.get(habit);
    if (similar) return predicted('same-program', similar, UNINFORMED_SPREAD);
    const medianMs = timeLimitMs === undefined ? DEFAULT_RUNTIME_MS : timeLimitMs / 2;
    return {
      basis: timeLimitMs === undefined ? 'default' : 'time-limit',
      medianMs,
      spread: UNINFORMED_SPREAD,
      doubt: 0,
    };
  }

  /** Shrunk towards one, as if a first sample had shown equal speeds. */
  #slownessOf(site: SiteId): number {
    const stats = this.#slowness.get(site);
    return stats ? Math.exp((stats.mean * stats.samples) / (stats.samples + 1)) : 1;
  }

  /** The geometric mean of what peers say, each scaled to home's speed. */
  #gossipedAnywhere(workload: number): LogStats | undefined {
    let pooled: LogStats | undefined;
    for (const [site, estimates] of this.#gossiped) {
      const stats = beliefIn(estimates, workload);
      if (stats) pooled = withSample(pooled, medianOf(stats) / this.#slownessOf(site));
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

function predicted(basis: Basis, stats: LogStats, leastSpread = 0): Prediction {
  return { basis, medianMs: medianOf(stats), spread: Math.max(spreadOf(stats), leastSpread), doubt: 0 };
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
