import { entryOf, formatDuration, THIS_PLATFORM, UserError } from '@intertie/common';
import { BatchDispatcher, type BatchSettings } from '@intertie/core';
import { Attempts } from '../attempt/attempts.ts';
import type { BackendOptions, SiteBackend } from '../backend/site-backend.ts';
import { RUNTIMES } from '../runtime/runtimes.ts';
import { GRACE_SECONDS } from '../scripts/background.ts';
import { BatchBackend } from './batch-backend.ts';
import type { BatchSystem } from './batch-system.ts';
import type { BatchSection } from './config.ts';
import { Lister } from './lister.ts';
import { Notifications } from './notifications.ts';

export async function openBatchBackend(
  options: BackendOptions,
  system: BatchSystem,
  section: BatchSection,
): Promise<SiteBackend> {
  const { siteDir, spoolDir, config, log } = options;
  const lister = await Lister.open(system, siteDir, log);
  const dispatcher = new BatchDispatcher(settingsOf(options, system, section), lister.latest);
  const { own, guests } = dispatcher.views;
  const unknownPartition = (): string | undefined => {
    const unknown = [...own.unknownPartitions(), ...guests.unknownPartitions()];
    if (unknown.length === 0) return undefined;
    const known = [...new Set(lister.latest.nodes.map(({ partition }) => partition))].join(', ');
    const missing = unknown[0] ? `partition called ${unknown[0]}` : 'default partition';
    return `${system.name} has no ${missing}. In intertie.toml, under [${system.section}], name one of: ${known}.`;
  };
  const closedPartition = (): string | undefined => {
    const closed = own.closedPartitions().join(', ');
    const cure = 'so tasks wait or go to partners. Ask its administrator.';
    return closed ? `${system.name}'s partition ${closed} is not up, ${cure}` : undefined;
  };
  if (!lister.problem && unknownPartition()) throw new UserError(unknownPartition());

  // Only the nodes need bubblewrap. On one that lacks it a task fails, and never runs unconfined.
  const { isolation, network } = config.backend;
  const runtime = await RUNTIMES[isolation].open({
    spoolDir,
    secretDirs: [siteDir],
    network,
    supervisor: 'batch-system',
  });
  const rules = { tags: config.tags, diskBytes: config.limits.task_disk };
  const attempts = await Attempts.open(options, { spoolDir, rules, runtime });
  const notifications = await Notifications.open(spoolDir);
  const backend = new BatchBackend(options, dispatcher, system, lister, attempts, notifications);
  return {
    backend,
    sandboxed: runtime.isolates,
    problem: () => lister.problem ?? unknownPartition() ?? closedPartition(),
    readLog: (key, stream, offset) => attempts.readLog(key, stream, offset),
    close: () => backend.close(),
  };
}

function settingsOf(
  { config, nameOf }: BackendOptions,
  { name }: BatchSystem,
  section: BatchSection,
): BatchSettings {
  const { partition, account, qos, users, peers } = section;
  const own = { partition, account, qos };
  const guests = { ...own, ...section.guests };
  return {
    name,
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
