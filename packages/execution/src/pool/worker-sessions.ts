import { codecs, ifUnknownKind, type PoolRules, type SiteId } from '@intertie/protocol';
import type { Logger } from 'pino';
import type { ExecutionConfig } from '../backend/config.ts';
import type { MessageChannel, WorkerRegistry } from '../backend/workers.ts';
import { HANDSHAKE_TIMEOUT_MS } from './config.ts';
import type { PoolExecutor } from './pool-executor.ts';
import type { WorkerTable } from './worker-table.ts';

const REASONS = {
  removed: 'it was removed from the pool. To come back, it needs --join with a new invitation',
  suspended:
    'the site was restored from an earlier state, and its administrator has yet to confirm this worker with `intertie confirm`',
  unconfined: 'this site runs tasks only in a sandbox. Install bubblewrap, and drop --no-sandbox',
};

/** The gateway's end of the pool protocol: it admits workers, and passes their messages on to the executor. */
export class WorkerSessions {
  constructor(
    private readonly config: ExecutionConfig,
    private readonly registry: WorkerRegistry,
    private readonly table: WorkerTable,
    private readonly executor: PoolExecutor,
    private readonly log: Logger,
  ) {}

  /** Serves a worker until its channel closes. */
  async accept(id: SiteId, channel: MessageChannel): Promise<void> {
    const worker = this.table.get(id);
    const log = this.log.child({ worker: worker?.name });
    if (worker && !worker.suspended) log.info('worker connected');
    try {
      if (await this.#admit(id, channel)) await this.#serve(id, channel);
    } catch (error) {
      log.info({ reason: (error as Error).message }, 'worker disconnected');
    }
    channel.abort('over');
  }

  /** Disconnects a worker that has been removed from the registry, and has its tasks placed again. */
  disconnect(id: SiteId): void {
    const channel = this.table.channelOf(id);
    if (channel) {
      this.table.disconnect(id, channel);
      refuse(channel, 'removed').catch((error) => channel.abort(error));
    }
    this.executor.onNodesChanged();
    this.executor.evictTasksAt(id, 'its worker was removed');
  }

  /** Reads the worker's hello. Resolves to false once the worker has been refused. */
  async #admit(id: SiteId, channel: MessageChannel): Promise<boolean> {
    if (!this.table.get(id)) return refuse(channel, 'removed');
    const hello = await channel.read(codecs.fromWorker, HANDSHAKE_TIMEOUT_MS);
    if (hello.kind !== 'hello') throw new Error('a worker must begin with hello');
    if (!hello.sandboxed && this.config.backend.isolation !== 'none') return refuse(channel, 'unconfined');
    await this.registry.setHardware(id, { ...hello.node, nodes: 1 });
    // An administrator may have removed the worker meanwhile.
    const worker = this.table.get(id);
    if (!worker) return refuse(channel, 'removed');
    return worker.suspended ? refuse(channel, 'suspended') : true;
  }

  async #serve(id: SiteId, channel: MessageChannel): Promise<void> {
    const { table, executor } = this;
    table.connect(id, channel);
    try {
      table.send(id, { kind: 'welcome', ...rulesOf(this.config) });
      executor.onConnected(id);
      for (;;) {
        const message = await channel.read(codecs.fromWorker).catch(ifUnknownKind);
        if (!message || message.kind === 'hello') continue;
        if (message.kind === 'availability') {
          table.setAvailability(id, message);
          executor.onNodesChanged();
        } else executor.onReport(id, message);
      }
    } finally {
      if (table.disconnect(id, channel)) executor.onDisconnected(id);
    }
  }
}

function rulesOf({ tags, backend, limits }: ExecutionConfig): PoolRules {
  return {
    tags: Object.entries(tags).map(([name, tag]) => ({ name, ...tag })),
    network: backend.network,
    taskDiskBytes: limits.task_disk,
    taskProcesses: limits.task_processes,
  };
}

/** Sends the refusal, and waits for the worker to close the channel. If we closed it first, the message could be lost. */
async function refuse(channel: MessageChannel, why: keyof typeof REASONS): Promise<false> {
  const kind = why === 'suspended' ? 'suspended' : 'refused';
  if (channel.isOpen) channel.send(codecs.toWorker, { kind, reason: REASONS[why] });
  const timer = setTimeout(() => channel.abort('refused'), HANDSHAKE_TIMEOUT_MS).unref();
  await channel.closed;
  clearTimeout(timer);
  return false;
}
