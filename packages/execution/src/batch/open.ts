import { join } from 'node:path';
import { entryOf, formatDuration, THIS_PLATFORM, UserError } from '@intertie/common';
import { BatchBackend, type BatchSettings, type PartitionSystem, type Queue } from '@intertie/core';
import { noop } from 'es-toolkit';
import type { Logger } from 'pino';
import { openAttempts } from '../backend/open-attempts.ts';
import type { BackendOptions, ClusterSystems, SiteBackend } from '../backend/site-backend.ts';
import { GRACE_SECONDS } from '../scripts/background.ts';
import type { BatchSystem } from './batch-system.ts';
import { ClusterClient, callBack } from './cluster-client.ts';
import type { BatchSection } from './config.ts';
import { NodeAbis } from './node-abis.ts';
import { Notifications } from './notifications.ts';
import { SharedSpool } from './shared-spool.ts';
import { SystemProbes } from './system-probes.ts';

export async function openBatchBackend(
  options: BackendOptions,
  system: BatchSystem,
  section: BatchSection,
): Promise<SiteBackend> {
  const { siteDir, spoolDir, clock, log, onUpdate } = options;
  const configured = { cpuLevel: section.cpu_level, libc: section.libc };
  const abis = new NodeAbis(join(siteDir, `${system.section}-node-abis.json`), configured, log);
  const probes = new SystemProbes(
    system,
    join(siteDir, `${system.section}-node-systems.json`),
    spoolDir,
    log,
  );
  const cluster = new ClusterClient(system, abis, probes, log);
  await cluster.open(siteDir);
  const settings = settingsOf(options, system, section);
  const { own, guests } = settings.queues;
  const unknownPartition = (): string | undefined => cluster.unknownPartition([...own, ...guests]);
  if (!cluster.problem && unknownPartition()) throw new UserError(unknownPartition());

  // Only the nodes need bubblewrap. On a node without it a task fails, and never runs unconfined.
  const attempts = await openAttempts(options, 'batch-system');
  const spool = new SharedSpool(options, system, cluster, attempts, await Notifications.open(spoolDir));
  const backend = new BatchBackend(settings, cluster, spool, clock, log, onUpdate);
  return {
    backend,
    sandboxed: attempts.runtime.isolates,
    nodeSystems: clusterSystems(cluster, probes, section, log),
    problem: () => cluster.problem ?? unknownPartition() ?? cluster.closedPartitions(own),
    readLog: (key, stream, offset) => attempts.readLog(key, stream, offset),
    close: () => {
      backend.close();
      attempts.close();
    },
  };
}

function clusterSystems(
  cluster: ClusterClient,
  probes: SystemProbes,
  { queue, guests }: BatchSection,
  log: Logger,
): ClusterSystems {
  const { systems } = probes;
  const send = (due: () => Queue[]): void => {
    if (!cluster.problem) callBack(probes.send(due()), noop, log);
  };
  return {
    async forUsers(): Promise<PartitionSystem[]> {
      await probes.readReports();
      send(() => systems.probesForUsers(cluster.listings, queue, Date.now()));
      return systems.ofPartitions(cluster.listings.nodes, Date.now());
    },
    renewForGuests: () =>
      send(() => systems.probesForGuests(cluster.listings, { ...queue, ...guests }, Date.now())),
  };
}

function settingsOf(
  { config, nameOf }: BackendOptions,
  { name, timeLimitSource }: BatchSystem,
  section: BatchSection,
): BatchSettings {
  const { queue: own, users, peers } = section;
  const guests = { ...own, ...section.guests };
  return {
    name,
    timeLimitSource,
    pollMs: section.poll,
    patienceMs: section.patience,
    window: section.window,
    platform: section.platform ?? THIS_PLATFORM,
    guestsSpanNodes: config.guests.span_nodes,
    graceMs: GRACE_SECONDS * 1000,
    queues: {
      own: [{}, ...Object.values(users)].map((entry) => ({ ...own, ...entry })),
      guests: [{}, ...Object.values(peers)].map((entry) => ({ ...guests, ...entry })),
    },
    queueOf: ({ guest, supplier }) =>
      guest
        ? { ...guests, ...entryOf(peers, nameOf(supplier)) }
        : { ...own, ...entryOf(users, nameOf(supplier)) },
    formatDuration,
  };
}
