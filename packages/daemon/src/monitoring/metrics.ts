import { HOUR_MS, type Links, type PeerQueries, type SiteQueries } from '@intertie/core';
import type { DiskUsageReader } from '@intertie/files';
import { collectDefaultMetrics, Registry } from 'prom-client';
import type { TrafficCounters } from '../network/traffic.ts';
import type { Health } from './health.ts';
import { stateMetrics } from './state-metrics.ts';

/** prom-client names these gauges like counters, which promtool refuses. Each only sums up another metric. */
const MISNAMED = ['handles', 'requests', 'resources'].map((kind) => `nodejs_active_${kind}_total`);
/** These metrics need the event loop woken every 10 ms, which would double the CPU time of an idle gateway. */
const SAMPLED = ['min', 'max', 'mean', 'stddev', 'p50', 'p90', 'p99'].map(
  (figure) => `nodejs_eventloop_lag_${figure}_seconds`,
);
/** prom-client's sampler cannot be turned off, only slowed down. */
const SAMPLE_EVERY_MS = HOUR_MS;

/** The Prometheus metrics. A scrape never waits for the store, because it must be able to report a stalled store. */
export class Metrics {
  /** `counters` has the metrics that last for the daemon's life. */
  constructor(
    private readonly counters: Registry,
    private readonly health: Health,
    private readonly spoolUsage: DiskUsageReader,
    private readonly traffic: TrafficCounters,
    private readonly site: SiteQueries,
    private readonly peers: PeerQueries,
    private readonly links: Links,
  ) {
    collectDefaultMetrics({ register: counters, eventLoopMonitoringPrecision: SAMPLE_EVERY_MS });
    for (const name of [...MISNAMED, ...SAMPLED]) counters.removeSingleMetric(name);
  }

  async scrape(): Promise<{ contentType: string; text: string }> {
    const [checks, spool] = await Promise.all([this.health.readiness(), this.spoolUsage.read()]);
    const state = stateMetrics(
      this.site.stats(),
      this.peers.peers(),
      this.links,
      this.traffic,
      checks,
      spool,
    );
    const all = Registry.merge([state, this.counters]);
    return { contentType: all.contentType, text: await all.metrics() };
  }
}
