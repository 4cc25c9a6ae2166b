import { codecs, ifUnknownKind, type PoolRules, type SiteId } from '@intertie/protocol';
import type { ExecutionConfig } from '../backend/config.ts';
import type { BackendOptions } from '../backend/site-backend.ts';
import type { MessageChannel } from '../backend/workers.ts';
import type { PoolExecutor } from './pool-executor.ts';
import type { Roster } from './roster.ts';

/** How long either end waits for the other's first message. */
export const HANDSHAKE_TIMEOUT_MS = 10_000;

export interface PoolParts {
  site: BackendOptions;
  roster: Roster;
  executor: PoolExecutor;
}

function rulesOf({ tags, backend, limits }: ExecutionConfig): PoolRules {
  return {
    tags: Object.entries(tags).map(([name, tag]) => ({ name, ...tag })),
    network: backend.network,
    taskDiskBytes: limits.task_disk,
    taskProcesses: limits.task_processes,
  };
}

export const REMOVED_REASON =
  'it was removed from the pool. To come back, it needs --join with a new invitation';

const SUSPENDED_REASON =
  'the site was restored from an earlier state, and its administrator has yet to confirm this worker with `intertie confirm`';

/** Tells a worker to go, and waits for it to hang up: if we did so first, the message could be lost. */
export async function refuse(
  channel: MessageChannel,
  reason: string,
  kind: 'refused' | 'suspended' = 'refused',
): Promise<void> {
  if (channel.isOpen) channel.send(codecs.toWorker, { kind, reason });
  const timer = setTimeout(() => channel.abort('refused'), HANDSHAKE_TIMEOUT_MS).unref();
  await channel.closed;
  clearTimeout(timer);
}

/** The gateway's end of one worker's stream, for as long as that is open. */
export async function attendWorker(
  { site, roster, executor }: PoolParts,
  id: SiteId,
  channel: MessageChannel,
): Promise<void> {
  if (!roster.has(id)) return refuse(channel, REMOVED_REASON);
  const hello = await channel.read(codecs.fromWorker, HANDSHAKE_TIMEOUT_MS);
  if (hello.kind !== 'hello') throw new Error('a worker must begin with hello');
  if (!hello.sandboxed && site.config.backend.isolation !== 'none') {
    const reason = 'this site runs tasks only in a sandbox. Install bubblewrap, and drop --no-sandbox';
    return refuse(channel, reason);
  }
  await site.workers.setHardware(id, { ...hello.node, nodes: 1 });
  if (!roster.has(id)) return refuse(channel, REMOVED_REASON);
  if (roster.isSuspended(id)) return refuse(channel, SUSPENDED_REASON, 'suspended');
  roster.arrive(id, channel);
  try {
    roster.send(id, { kind: 'welcome', ...rulesOf(site.config) });
    executor.onBack(id);
    for (;;) {
      const message = await channel.read(codecs.fromWorker).catch(ifUnknownKind);
      if (!message || message.kind === 'hello') continue;
      if (message.kind === 'availability') {
        roster.hear(id, message);
        executor.onNodesChanged();
      } else executor.onReport(id, message);
    }
  } finally {
    if (roster.leave(id, channel)) executor.onAway(id);
  }
}
