import type { Gateway, Progress } from '@intertie/core';
import { HOUR_MS } from '@intertie/core';
import type { SiteBackend } from '@intertie/execution';
import type { DiskUsageReader } from '@intertie/files';
import { collectDefaultMetrics, Registry } from 'prom-client';
import type { TrafficCounters } from '../network/traffic.ts';
import type { DiskMonitor } from './disk-monitor.ts';
import { addEventMetrics } from './event-metrics.ts';
import { Health } from './health.ts';
import { stateMetrics } from './state-metrics.ts';
import type { StoreMonitor } from './store-monitor.ts';

/** Gauges of prom-client's that are named like counters, which promtool refuses. Each is the sum of another. */
const MISNAMED = ['handles', 'requests', 'resources'].map((kind) => `nodejs_active_${kind}_total`);
/** These need the event loop woken every 10 ms, which costs an idle gateway as much as all else that it does. */
const SAMPLED = ['min', 'max', 'mean', 'stddev', 'p50', 'p90', 'p99'].map(
  (figure) => `nodejs_eventloop_lag_${figure}_seconds`,
);
/** prom-client cannot leave its sampler out. */
const SAMPLE_EVERY_MS = HOUR_MS;

export interface Monitored {
  gateway: Pick<Gateway, 'view' | 'links'>;
  watch: StoreMonitor;
  backend: SiteBackend;
  traffic: TrafficCounters;
  spool: DiskUsageReader;
  disk: DiskMonitor;
  /** The progress of each job that was open when the daemon started, by its key. */
  openJobs: ReadonlyMap<string, Progress>;
}

/** Health and metrics. Neither waits for the store, since a stalled store is what they must be able to tell. */
export class Monitor {
  readonly health: Health;
  readonly #registry = new Registry();
  readonly #spool: DiskUsageReader;
  readonly #gateway: Monitored['gateway'];
  readonly #traffic: TrafficCounters;

  constructor(
    { gateway, watch, backend, traffic, spool, disk, openJobs }: Monitored,
    /** Opens the metrics, and nothing else. */
    readonly token: string,
  ) {
    this.#gateway = gateway;
    this.#traffic = traffic;
    this.#spool = spool;
    this.health = new Health(watch, backend, spool, disk);
    addEventMetrics(this.#registry, watch, openJobs);
    collectDefaultMetrics({ register: this.#registry, eventLoopMonitoringPrecision: SAMPLE_EVERY_MS });
    for (const name of [...MISNAMED, ...SAMPLED]) this.#registry.removeSingleMetric(name);
  }

  async metrics(): Promise<{ contentType: string; text: string }> {
    const [checks, spool] = await Promise.all([this.health.readiness(), this.#spool.read()]);
    const { view, links } = this.#gateway;
    const state = stateMetrics({
      census: view.census(),
      peers: view.peers(),
      isOnStandby: (site) => links.isOnStandby(site),
      traffic: this.#traffic,
      checks,
      spool,
    });
    const all = Registry.merge([state, this.#registry]);
    return { contentType: all.contentType, text: await all.metrics() };
  }
}
