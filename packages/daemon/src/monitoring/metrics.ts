import {
  HOUR_MS,
  type Links,
  type PeerQueries,
  type PeerSummary,
  type SiteQueries,
  type TravelTotals,
} from '@intertie/core';
import type { DiskUsageReader } from '@intertie/files';
import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { TrafficCounters } from '../network/traffic.ts';
import type { Health } from './health.ts';

/** These gauges are dropped, because promtool refuses their counter-like names. Each only sums another metric. */
const MISNAMED_METRICS = ['handles', 'requests', 'resources'].map((kind) => `nodejs_active_${kind}_total`);
/** These metrics are dropped, because waking the event loop every 10 ms would double an idle gateway's CPU time. */
const EVENT_LOOP_METRICS = ['min', 'max', 'mean', 'stddev', 'p50', 'p90', 'p99'].map(
  (figure) => `nodejs_eventloop_lag_${figure}_seconds`,
);
/** prom-client's sampler cannot be turned off, only slowed down. */
const SAMPLE_EVERY_MS = HOUR_MS;

/** An unknown value gets no sample. */
type Value = number | boolean | undefined;
type Sample = [labels: Record<string, string>, value: Value];
type Metric = [name: string, help: string, values: Value | Sample[]];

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
    private readonly travel: TravelTotals,
  ) {
    collectDefaultMetrics({ register: counters, eventLoopMonitoringPrecision: SAMPLE_EVERY_MS });
    for (const name of [...MISNAMED_METRICS, ...EVENT_LOOP_METRICS]) counters.removeSingleMetric(name);
  }

  /** The metrics of the present state are built anew for each scrape, so a removed peer leaves no series behind. */
  async scrape(): Promise<{ contentType: string; text: string }> {
    const state = registryOf([
      ...(await this.#siteMetrics()),
      ...this.#peerMetrics(),
      ...this.#travelMetrics(),
    ]);
    const all = Registry.merge([state, this.counters]);
    return { contentType: all.contentType, text: await all.metrics() };
  }

  async #siteMetrics(): Promise<Metric[]> {
    const [checks, spool] = await Promise.all([this.health.readiness(), this.spoolUsage.read()]);
    const stats = this.site.stats();
    const { total, ...cpus } = stats.cpus;
    return [
      ['check_passing', 'Whether a check of /readyz passes.', samplesBy('check', checks)],
      ['open_jobs', 'Jobs that have not ended.', stats.openJobs],
      ['tasks', "Our users' open tasks, wherever they are.", samplesBy('state', stats.tasks)],
      ['guests', "Peers' tasks that this site holds.", samplesBy('stage', stats.guests)],
      ['capacity_cpus', "This site's CPUs.", total],
      ['cpus', "This site's CPUs that are on offer, or run our tasks or guests.", samplesBy('use', cpus)],
      ['queue_tasks', "Our tasks that wait in the back end's queue.", stats.queue.tasks],
      ['queue_wait_seconds', 'How long a small task would wait here.', stats.queue.waitMs / 1000],
      ['spool_size_bytes', "The size of the spool's file system.", spool?.sizeBytes],
      ['spool_free_bytes', "What is free on the spool's file system.", spool?.freeBytes],
    ];
  }

  /** These cover the same days as `intertie travel`. A reason's kind is from a fixed list. */
  #travelMetrics(): Metric[] {
    const all = this.travel.summary();
    const { jobs, travelled, share, shareOfWaited } = all;
    const shares = { all: share ?? undefined, waited: shareOfWaited ?? undefined };
    const reasons = Object.fromEntries(all.reasons.map((reason) => [reason.kind, reason.jobs]));
    const copies = { delivered: all.deliveredCopies, dropped: all.droppedCopies };
    const cpuSeconds = { delivered: all.deliveredCpuMs / 1000, dropped: all.droppedCpuMs / 1000 };
    return [
      [
        'travel_jobs',
        'Slurm jobs and tasks of arrays.',
        samplesBy('fate', { travelled, home: jobs - travelled }),
      ],
      ['travel_share_ratio', 'The share of Slurm jobs that travelled.', samplesBy('of', shares)],
      ['travel_home_jobs', 'Slurm jobs that stayed at home.', samplesBy('reason', reasons)],
      ['travel_saved_seconds', 'The waiting that travelling has saved.', all.savedMs / 1000],
      ['travel_copies', 'Copies of Slurm jobs.', samplesBy('fate', copies)],
      ['travel_copy_cpu_seconds', "Partners' CPU time that copies have held.", samplesBy('fate', cpuSeconds)],
    ];
  }

  #peerMetrics(): Metric[] {
    const peers = this.peers.peers();
    const perPeer = (value: (peer: PeerSummary) => Value): Sample[] =>
      peers.map((peer) => [{ site: peer.name }, value(peer)]);
    const perPeerBy = (label: string, values: (peer: PeerSummary) => Record<string, Value>): Sample[] =>
      peers.flatMap((peer) => samplesBy(label, values(peer), { site: peer.name }));
    const isOnStandby = ({ site }: PeerSummary): boolean => this.links.isOnStandby(site);
    const connected = peers.filter((peer) => peer.connected).length;
    const standby = peers.filter(isOnStandby).length;
    const disconnected = peers.length - connected - standby;
    const tasks = perPeerBy('direction', ({ guests, holds }) => ({ given: guests, received: holds }));
    const ratings = perPeerBy('rating', ({ standing: { finishes, punctual, right } }) => ({
      finishes: finishes.chance,
      punctual: punctual.chance,
      right: right.chance,
    }));
    const fileBytes = perPeerBy('direction', ({ site }) => {
      const { bytesSent, bytesReceived } = this.traffic.with(site);
      return { sent: bytesSent, received: bytesReceived };
    });
    return [
      ['peers', 'Members.', samplesBy('state', { connected, standby, disconnected })],
      ['peer_connected', 'Whether it is connected.', perPeer((peer) => peer.connected)],
      ['peer_standby', 'Whether it is not connected only because links are limited.', perPeer(isOnStandby)],
      [
        'peer_avoided',
        'Whether its record keeps our tasks away.',
        perPeer((peer) => !!peer.standing.avoided),
      ],
      ['peer_idle_cpus', 'The CPUs that it offers.', perPeer((peer) => peer.idleCpus)],
      ['peer_tasks', 'Its tasks that we hold (given), and ours that it holds (received).', tasks],
      [
        'peer_rating_ratio',
        'The chance that it finishes a task, starts it on time, and gives a right result.',
        ratings,
      ],
      ['peer_file_bytes_total', 'File contents sent to it and received from it.', fileBytes],
    ];
  }
}

function samplesBy(label: string, values: Record<string, Value>, others: Sample[0] = {}): Sample[] {
  return Object.entries(values).map(([name, value]) => [{ ...others, [label]: name }, value]);
}

function registryOf(metrics: Metric[]): Registry {
  const registry = new Registry();
  for (const [name, help, given] of metrics) {
    const samples: Sample[] = Array.isArray(given) ? given : [[{}, given]];
    const known = samples.filter(([, value]) => value !== undefined);
    if (!known[0]) continue;
    const options = { name: `intertie_${name}`, help, labelNames: Object.keys(known[0][0]) };
    const metric = new (name.endsWith('_total') ? Counter : Gauge)({ ...options, registers: [registry] });
    for (const [labels, value] of known) metric.inc(labels, Number(value));
  }
  return registry;
}
