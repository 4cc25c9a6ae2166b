import { LIMITS, type RuntimeEstimate, type SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { OpenRecords } from '../driver/records.ts';
import type { Features } from './features.ts';
import { type LogStats, medianOf, withSample } from './log-stats.ts';
import type { Basis, Prediction, Predictor } from './predictor.ts';

const MAX_REMEMBERED = 10_000;
const DEFAULT_RUNTIME_MS = 60_000;
const UNINFORMED_SPREAD = 1;
const UNKNOWN_SPEED_DOUBT = 0.3;
/** Below this a runtime is mostly start-up, and says nothing of a site's speed. */
const MIN_SPEED_SAMPLE_MS = 200;
/** A site's word about itself never counts for more than this many of our own samples. */
const GOSSIP_SAMPLES = 2;

const keys = {
  atSite: (workload: number, site: SiteId): string => `${site}/${workload}`,
  // These two are scaled to home's speed.
  anywhere: (workload: number): string => `workload/${workload}`,
  habit: (habit: number): string => `habit/${habit}`,
};

/**
 * Predicts from the most specific history that it has. Where a workload has not run at a site, its
 * runtime elsewhere is scaled by the site's slowness, learned from workloads that ran at both.
 */
export class HistoryPredictor implements Predictor {
  /** Least recently updated first. */
  readonly #runtimes: Map<string, LogStats>;
  readonly #slowness: Map<string, LogStats>;
  readonly #gossiped = new Map<SiteId, readonly RuntimeEstimate[]>();
  /** Our own latest estimates, oldest first. Replaced, never changed, since adverts share it. */
  #recentHere: RuntimeEstimate[] = [];

  constructor(
    private readonly context: Context,
    stored: OpenRecords,
  ) {
    this.#runtimes = stored.runtime;
    this.#slowness = stored.slowness;
    const prefix = `${context.settings.self}/`;
    for (const [key, stats] of stored.runtime) {
      if (key.startsWith(prefix)) this.#noteRecent(Number(key.slice(prefix.length)), stats);
    }
  }

  predict(features: Features, site: SiteId): Prediction {
    const { workload, habit, timeLimitMs } = features;
    const predicted = (basis: Basis, medianMs: number, spread: number, samples: number): Prediction => ({
      basis,
      medianMs: Math.max(1, Math.min(medianMs, timeLimitMs ?? LIMITS.durationMs)),
      spread,
      doubt: site === this.context.settings.self ? 0 : UNKNOWN_SPEED_DOUBT / Math.sqrt(1 + samples),
    });

    const own = this.#runtimes.get(keys.atSite(workload, site));
    const there = own ?? beliefIn(this.#gossiped.get(site), workload);
    if (there)
      return predicted(own ? 'ran-there' : 'gossiped', medianOf(there), spreadOf(there), there.samples);

    const scaled = (basis: Basis, homeMs: number, spread: number): Prediction =>
      predicted(basis, homeMs * this.#slownessOf(site), spread, this.#slowness.get(site)?.samples ?? 0);
    const elsewhere = this.#runtimes.get(keys.anywhere(workload)) ?? this.#gossipedAnywhere(workload);
    if (elsewhere) return scaled('ran-elsewhere', medianOf(elsewhere), spreadOf(elsewhere));
    const similar = this.#runtimes.get(keys.habit(habit));
    if (similar)
      return scaled('same-program', medianOf(similar), Math.max(spreadOf(similar), UNINFORMED_SPREAD));
    if (timeLimitMs !== undefined) return scaled('time-limit', timeLimitMs / 2, UNINFORMED_SPREAD);
    return scaled('default', DEFAULT_RUNTIME_MS, UNINFORMED_SPREAD);
  }

  observe({ workload, habit }: Features, site: SiteId, reportedMs: number): void {
    const { self } = this.context.settings;
    const runtimeMs = Math.min(Math.max(reportedMs, 1), LIMITS.durationMs);
    const atHome = this.#runtimes.get(keys.atSite(workload, self));
    if (site !== self && atHome && Math.min(runtimeMs, medianOf(atHome)) >= MIN_SPEED_SAMPLE_MS) {
      const slowness = withSample(this.#slowness.get(site), runtimeMs / medianOf(atHome));
      this.#slowness.set(site, slowness);
      this.context.put('slowness', site, slowness);
    }
    const homeMs = runtimeMs / this.#slownessOf(site);
    const there = this.#learn(keys.atSite(workload, site), runtimeMs);
    if (site === self) this.#noteRecent(workload, there);
    this.#learn(keys.anywhere(workload), homeMs);
    this.#learn(keys.habit(habit), homeMs);
  }

  hear(site: SiteId, estimates: readonly RuntimeEstimate[]): void {
    this.#gossiped.set(site, estimates);
  }

  estimates(): RuntimeEstimate[] {
    return this.#recentHere;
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

  #learn(key: string, runtimeMs: number): LogStats {
    const stats = withSample(this.#runtimes.get(key), runtimeMs);
    this.#runtimes.delete(key);
    this.#runtimes.set(key, stats);
    this.context.put('runtime', key, stats);
    if (this.#runtimes.size > MAX_REMEMBERED) this.#forgetOldest();
    return stats;
  }

  /** Many at once: finding the first key of a map that is often deleted from is slow. */
  #forgetOldest(): void {
    for (const oldest of this.#runtimes.keys()) {
      if (this.#runtimes.size <= 0.9 * MAX_REMEMBERED) break;
      this.#runtimes.delete(oldest);
      this.context.delete('runtime', oldest);
    }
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
