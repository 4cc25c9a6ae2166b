// Metrics of the present state. They are built anew for each scrape, so a removed peer leaves no series behind.

import type { Links, PeerSummary, SiteStats } from '@intertie/core';
import type { DiskUsage } from '@intertie/files';
import { Counter, Gauge, Registry } from 'prom-client';
import type { TrafficCounters } from '../network/traffic.ts';
import type { Checks } from './health.ts';

/** An unknown value gets no sample. */
type Value = number | boolean | undefined;
type Sample = [labels: Record<string, string>, value: Value];

function by(label: string, values: Record<string, Value>, others: Sample[0] = {}): Sample[] {
  return Object.entries(values).map(([name, value]) => [{ ...others, [label]: name }, value]);
}

export function stateMetrics(
  stats: SiteStats,
  peers: PeerSummary[],
  links: Links,
  traffic: TrafficCounters,
  checks: Checks,
  spool: DiskUsage | undefined,
): Registry {
  const registry = new Registry();
  const add = (name: string, help: string, given: Value | Sample[]): void => {
    const samples: Sample[] = Array.isArray(given) ? given : [[{}, given]];
    const known = samples.filter(([, value]) => value !== undefined);
    if (!known[0]) return;
    const options = { name: `intertie_${name}`, help, labelNames: Object.keys(known[0][0]) };
    const metric = new (name.endsWith('_total') ? Counter : Gauge)({ ...options, registers: [registry] });
    for (const [labels, value] of known) metric.inc(labels, Number(value));
  };
  const perPeer = (value: (peer: PeerSummary) => Value): Sample[] =>
    peers.map((peer) => [{ site: peer.name }, value(peer)]);
  const perPeerBy = (label: string, values: (peer: PeerSummary) => Record<string, Value>): Sample[] =>
    peers.flatMap((peer) => by(label, values(peer), { site: peer.name }));

  const { total, ...cpus } = stats.cpus;
  add('check_passing', 'Whether a check of /readyz passes.', by('check', checks));
  add('open_jobs', 'Jobs that have not ended.', stats.openJobs);
  add('tasks', "Our users' open tasks, wherever they are.", by('state', stats.tasks));
  add('guests', "Peers' tasks that this site holds.", by('stage', stats.guests));
  add('capacity_cpus', "This site's CPUs.", total);
  add('cpus', "This site's CPUs that are on offer, or run our tasks or guests.", by('use', cpus));
  add('queue_tasks', "Our tasks that wait in the back end's queue.", stats.queue.tasks);
  add('queue_wait_seconds', 'How long a small task would wait here.', stats.queue.waitMs / 1000);
  add('spool_size_bytes', "The size of the spool's file system.", spool?.sizeBytes);
  add('spool_free_bytes', "What is free on the spool's file system.", spool?.freeBytes);

  const connected = peers.filter((peer) => peer.connected).length;
  const standby = peers.filter(({ site }) => links.isOnStandby(site)).length;
  add(
    'peers',
    'Members.',
    by('state', { connected, standby, disconnected: peers.length - connected - standby }),
  );
  const ofPeers: [name: string, help: string, value: (peer: PeerSummary) => Value][] = [
    ['connected', 'Whether it is connected.', (peer) => peer.connected],
    [
      'standby',
      'Whether it is not connected only because links are limited.',
      ({ site }) => links.isOnStandby(site),
    ],
    ['avoided', 'Whether its record keeps our tasks away.', (peer) => peer.standing.avoided !== undefined],
    ['idle_cpus', 'The CPUs that it offers.', (peer) => peer.idleCpus],
  ];
  for (const [name, help, value] of ofPeers) add(`peer_${name}`, help, perPeer(value));
  add(
    'peer_tasks',
    'Its tasks that we hold (given), and ours that it holds (received).',
    perPeerBy('direction', ({ guests, holds }) => ({ given: guests, received: holds })),
  );
  add(
    'peer_rating_ratio',
    'The chance that it finishes a task, starts it on time, and gives a right result.',
    perPeerBy('rating', ({ standing: { finishes, punctual, right } }) => ({
      finishes: finishes.chance,
      punctual: punctual.chance,
      right: right.chance,
    })),
  );
  add(
    'peer_file_bytes_total',
    'File contents sent to it and received from it.',
    perPeerBy('direction', ({ site }) => {
      const { bytesSent, bytesReceived } = traffic.with(site);
      return { sent: bytesSent, received: bytesReceived };
    }),
  );
  return registry;
}
