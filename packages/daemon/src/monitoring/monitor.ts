import type { Progress, View } from '@intertie/core';
import { collectDefaultMetrics, Registry } from 'prom-client';
import type { SiteBackend } from '../backends/site-backend.ts';
import type { Traffic } from '../network/traffic.ts';
import { addEventMetrics } from './event-metrics.ts';
import { Health } from './health.ts';
import { SpoolGauge } from './spool-gauge.ts';
import { stateMetrics } from './state-metrics.ts';
import type { StoreWatch } from './store-watch.ts';

/** Gauges of prom-client's that are named like counters, which promtool refuses. Each is the sum of another. */
const MISNAMED = ['handles', 'requests', 'resources'].map((kind) => `nodejs_active_${kind}_total`);

export interface Monitored {
  view: View;
  watch: StoreWatch;
  backend: SiteBackend;
  traffic: Traffic;
  /** A directory within the spool, so that it is missed if the spool is not mounted. */
  spoolDir: string;
  /** Their progress at the start, by key. */
  openJobs: ReadonlyMap<string, Progress>;
}

/** Health and metrics. Neither waits for the store, since a stalled store is what they must be able to tell. */
export class Monitor {
  readonly health: Health;
  readonly #registry = new Registry();
  readonly #spool: SpoolGauge;
  readonly #view: View;
  readonly #traffic: Traffic;

  constructor(
    { view, watch, backend, traffic, spoolDir, openJobs }: Monitored,
    /** Opens the metrics, and nothing else. */
    readonly token: string,
  ) {
    this.#view = view;
    this.#traffic = traffic;
    this.#spool = new SpoolGauge(spoolDir);
    this.health = new Health(watch, backend, this.#spool);
    addEventMetrics(this.#registry, watch, openJobs);
    collectDefaultMetrics({ register: this.#registry });
    for (const name of MISNAMED) this.#registry.removeSingleMetric(name);
  }

  async metrics(): Promise<{ contentType: string; text: string }> {
    const [checks, spool] = await Promise.all([this.health.readiness(), this.#spool.read()]);
    const [census, peers] = [this.#view.census(), this.#view.peers()];
    const state = stateMetrics({ census, peers, traffic: this.#traffic, checks, spool });
    const all = Registry.merge([state, this.#registry]);
    return { contentType: all.contentType, text: await all.metrics() };
  }
}
