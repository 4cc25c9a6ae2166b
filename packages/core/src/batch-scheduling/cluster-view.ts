import { sumBy, uniq } from 'es-toolkit';
import { UNKNOWN_WAIT_MS } from '../local-scheduling/request.ts';
import { type Availability, BackfillModel, type BatchNode, couldHold } from './backfill-model.ts';
import type { BatchJob } from './batch-job.ts';
import { type ListedNode, maxMsOf, nodesIn } from './listings.ts';
import type { Poller } from './poller.ts';
import type { RatedNodes } from './rated-nodes.ts';
import type { Audience, BatchSettings } from './settings.ts';
import { guestOverheadMs } from './time-limits.ts';

/** The cluster as the site's own users, or its guests, may use it. */
export class ClusterView {
  readonly #forGuests: boolean;
  readonly #model: BackfillModel;
  /** Undefined stands for the default partition. */
  readonly #partitions: (string | undefined)[];

  constructor(
    private readonly settings: BatchSettings,
    audience: Audience,
    private readonly poller: Poller,
    private readonly rated: RatedNodes,
  ) {
    this.#forGuests = audience === 'guests';
    this.#partitions = uniq(settings.queues[audience].flatMap(({ partition }) => partition?.split(',')));
    this.#model = this.#forGuests
      ? new BackfillModel(settings.guestsSpanNodes, guestOverheadMs(settings.graceMs))
      : new BackfillModel(true, 0);
  }

  /** The partitions that the configuration relies on and the batch system does not have. */
  unknownPartitions(): (string | undefined)[] {
    return this.#partitions.filter((name) => nodesIn(this.poller.listings.nodes, name).length === 0);
  }

  /** The partitions that the configuration relies on, if none of them is up. */
  closedPartitions(): string[] {
    const usable = this.#usableNodes();
    if (usable.some(({ partitionIsUp }) => partitionIsUp)) return [];
    return uniq(usable.map(({ partition }) => partition));
  }

  /** What the batch system would start. While it does not answer, only its machines are believed, and no gap. */
  availability(jobs: readonly BatchJob[], wallMs: number): Availability {
    const { nodes, queue } = this.poller.listings;
    const byName = this.#nodesByName();
    // A job in any partition that shares a node with ours competes with us.
    const rivalPartitions = new Set(
      nodes.filter(({ name }) => byName.has(name)).map(({ partition }) => partition),
    );
    const ours = new Map(jobs.map((job) => [job.id, job.launch]));
    const relevant = queue
      .filter(({ partitions }) => partitions.some((partition) => rivalPartitions.has(partition)))
      .map((job) => ({
        ...job,
        expectedMs: ours.get(job.id)?.expectedMs,
        startsInMs: job.startsAtMs && job.startsAtMs - wallMs,
      }));
    const listed = new Map(queue.map((job) => [job.id, job]));
    const inService = [...byName.values()].filter(({ free }) => free);
    const unstarted = jobs.flatMap(({ launch, id }) => {
      const { state, startsAtMs, reason, partitions } = listed.get(id ?? '') ?? {};
      const { needs, timeLimitMs: limitMs, expectedMs } = launch;
      // A task that cannot have these nodes keeps no guest from them. At home it still counts as waiting, so that it moves out.
      const competes = (): boolean =>
        (!reason || reason.kind === 'busy-nodes') &&
        (partitions?.some((name) => rivalPartitions.has(name)) ?? true) &&
        couldHold(inService, needs);
      return state === 'running' || (this.#forGuests && !launch.guest && !competes())
        ? []
        : { needs, cpus: needs.cpus, limitMs, expectedMs, startsInMs: startsAtMs && startsAtMs - wallMs };
    });

    const running = relevant.filter(({ state }) => state === 'running');
    const waiting = relevant.filter(
      ({ id, state, reason }) => state === 'waiting' && !ours.has(id) && reason.kind === 'busy-nodes',
    );
    const availability = this.#model.availability({
      nodes: [...byName.values()],
      running,
      waiting,
      unstarted,
    });
    if (!this.poller.isAnswering) return { ...availability, gaps: [], waitMs: UNKNOWN_WAIT_MS };
    const busyCpus = sumBy([...byName.values()], (node) => node.allocatedCpus);
    const ourCpus = sumBy(relevant, ({ id, state, cpus }) =>
      state !== 'waiting' && ours.has(id) ? cpus : 0,
    );
    const otherCpus = Math.max(0, busyCpus - ourCpus);
    const isAtQuota = relevant.some(
      ({ id, reason }) => ours.get(id)?.guest === this.#forGuests && reason.kind === 'quota',
    );
    return { ...availability, gaps: isAtQuota ? [] : availability.gaps, busyCpus, otherCpus };
  }

  /** A node in several partitions counts by the best of them: one that is up, with the longest limit. */
  #nodesByName(): Map<string, BatchNode> {
    const { platform } = this.settings;
    const usable = this.#usableNodes();
    const leftOut = this.rated.leftOutOf(usable);
    const bestLast = usable.toSorted(
      (a, b) => Number(a.partitionIsUp) - Number(b.partitionIsUp) || maxMsOf(a) - maxMsOf(b) || 0,
    );
    return new Map(
      bestLast.map((node) => [
        node.name,
        { ...node, platform, free: leftOut.has(node.name) ? undefined : node.free },
      ]),
    );
  }

  #usableNodes(): ListedNode[] {
    const hasDefault = this.#partitions.includes(undefined);
    return this.poller.listings.nodes.filter(
      (node) => (hasDefault && node.inDefaultPartition) || this.#partitions.includes(node.partition),
    );
  }
}
