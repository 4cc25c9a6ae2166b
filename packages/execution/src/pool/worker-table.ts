import type { NodeRatings, NodeSpec, Worker } from '@intertie/core';
import { codecs, type FromWorker, featureTag, type SiteId, type ToWorker } from '@intertie/protocol';
import type { MessageChannel, WorkerRegistry, WorkerStatus } from '../backend/workers.ts';

type Availability = Extract<FromWorker, { kind: 'availability' }>;

/** The workers that have joined the pool, with the channel and the availability of those that are connected. */
export class WorkerTable {
  readonly #connected = new Map<SiteId, { channel: MessageChannel; availability?: Availability }>();

  constructor(private readonly registry: WorkerRegistry) {}

  get(id: SiteId): Worker | undefined {
    return this.registry.all().find((worker) => worker.id === id);
  }

  channelOf(id: SiteId): MessageChannel | undefined {
    return this.#connected.get(id)?.channel;
  }

  /** Closes the worker's earlier channel, since a worker opens a new one only when it has lost the old. */
  connect(id: SiteId, channel: MessageChannel): void {
    this.channelOf(id)?.abort('replaced');
    this.#connected.set(id, { channel });
  }

  /** Returns false, and does nothing, if the worker has connected on another channel meanwhile. */
  disconnect(id: SiteId, channel: MessageChannel): boolean {
    return this.channelOf(id) === channel && this.#connected.delete(id);
  }

  setAvailability(id: SiteId, availability: Availability): void {
    const connection = this.#connected.get(id);
    if (connection) connection.availability = availability;
  }

  /** Drops the message if the worker is not connected. All its tasks are sent again when it connects. */
  send(id: SiteId, message: ToWorker): void {
    const channel = this.channelOf(id);
    if (channel?.isOpen) channel.send(codecs.toWorker, message);
  }

  nodes(): NodeSpec[] {
    return this.registry.all().flatMap(({ id, node }) => {
      const availability = this.#connected.get(id)?.availability;
      const closed = !availability || availability.paused !== undefined;
      const tags = availability && [...availability.tags, ...availability.features.map(featureTag)];
      const { system, cpuModel } = availability ?? {};
      return node ? { ...node, system, cpuModel, id, tags, closed } : [];
    });
  }

  describe(taskCountAt: (id: SiteId) => number, ratings: NodeRatings, nowMs: number): WorkerStatus[] {
    const open = this.nodes().filter(({ closed }) => !closed);
    const leftOut = ratings.leftOut(nowMs, (ids) => open.some(({ id }) => !ids.has(id)));
    const workers = this.registry.all().map(({ id, name, node = null, suspended = false }) => {
      const availability = this.#connected.get(id)?.availability;
      const { paused = null, tags = [] } = availability ?? {};
      const { pause, ...standing } = ratings.standing(id, nowMs);
      return {
        ...standing,
        leftOut: (leftOut.has(id) && pause) || null,
        name,
        peerId: id,
        connected: availability !== undefined,
        suspended,
        paused,
        node,
        tags,
        tasks: taskCountAt(id),
      };
    });
    return workers.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  }
}
