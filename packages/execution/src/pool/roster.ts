import type { NodeRatings, NodeSpec, Worker } from '@intertie/core';
import { codecs, type FromWorker, featureTag, type SiteId, type ToWorker } from '@intertie/protocol';
import type { MessageChannel, WorkerStatus } from '../backend/workers.ts';

type Availability = Extract<FromWorker, { kind: 'availability' }>;

/** The pool's workers: those that have ever joined, and how those that are connected stand. */
export class Roster {
  readonly #present = new Map<SiteId, { channel: MessageChannel; availability?: Availability }>();

  constructor(private readonly known: () => Worker[]) {}

  /** Closes any earlier stream of the same worker, which opens a new one only when it has lost the old. */
  arrive(id: SiteId, channel: MessageChannel): void {
    this.dismiss(id)?.abort('replaced');
    this.#present.set(id, { channel });
  }

  /** False if the worker has come back on another stream meanwhile. */
  leave(id: SiteId, channel: MessageChannel): boolean {
    return this.#present.get(id)?.channel === channel && this.#present.delete(id);
  }

  has(id: SiteId): boolean {
    return this.known().some((worker) => worker.id === id);
  }

  isSuspended(id: SiteId): boolean {
    return this.known().some((worker) => worker.id === id && worker.suspended);
  }

  /** Forgets the worker's stream, and returns it so that the caller can close it. */
  dismiss(id: SiteId): MessageChannel | undefined {
    const channel = this.#present.get(id)?.channel;
    this.#present.delete(id);
    return channel;
  }

  hear(id: SiteId, availability: Availability): void {
    const present = this.#present.get(id);
    if (present) present.availability = availability;
  }

  /** One that is away is told everything again when it returns. */
  send(id: SiteId, message: ToWorker): void {
    const channel = this.#present.get(id)?.channel;
    if (channel?.isOpen) channel.send(codecs.toWorker, message);
  }

  nodes(): NodeSpec[] {
    return this.known().flatMap(({ id, node }) => {
      const availability = this.#present.get(id)?.availability;
      const closed = !availability || availability.paused !== undefined;
      const tags = availability && [...availability.tags, ...availability.features.map(featureTag)];
      return node ? { ...node, id, tags, closed } : [];
    });
  }

  describe(tasksAt: (id: SiteId) => number, ratings: NodeRatings, nowMs: number): WorkerStatus[] {
    const open = this.nodes().filter(({ closed }) => !closed);
    const leftOut = ratings.leftOut(nowMs, (ids) => open.some(({ id }) => !ids.has(id)));
    const workers = this.known().map(({ id, name, node = null, suspended = false }) => {
      const availability = this.#present.get(id)?.availability;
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
        tasks: tasksAt(id),
      };
    });
    return workers.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  }
}
