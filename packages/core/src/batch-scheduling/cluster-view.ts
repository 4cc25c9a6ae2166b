import { sumBy } from 'es-toolkit';
import { UNKNOWN_WAIT_MS } from '../local-scheduling/request.ts';
import { type Availability, BackfillModel, type BatchNode, couldHold } from './backfill-model.ts';
import type { BatchJob } from './batch-job.ts';
import { maxMsOf, nodesIn } from './listings.ts';
import type { Poller } from './poller.ts';
import type { RatedNodes } from './rated-nodes.ts';
import type { Audience, BatchSettings } from './settings.ts';
import { guestOverheadMs } from './time-limits.ts';

/** The cluster as the site's own users, or its guests, may use it. */
export class ClusterView {
  readonly #model: BackfillModel;

  constructor(
    private readonly settings: BatchSettings,
    private readonly audience: Audience,
    private readonly poller: Poller,
    private readonly rated: RatedNodes,
  ) {
    this.#model =
      audience === 'guests'
        ? new BackfillModel(settings.guestsSpanNodes, guestOverheadMs(settings.graceMs))
        : new BackfillModel(true, 0);
  }

  /** What the batch system would start. While it does not answer, its last list of nodes is used, but no gap is offered. */
  availability(jobs: readonly BatchJob[], wallMs: number): Availability {
    const { nodes, queue } = this.poller.cluster.listings;
    const forGuests = this.audience === 'guests';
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
      const { needs, timeLimitMs, expectedMs } = launch;
      const startsInMs = startsAtMs && startsAtMs - wallMs;
      // One of our own tasks that cannot get these nodes must not keep guests off them. In the view for our own
      // users it still counts as waiting, so that it is forwarded to a partner.
      const competes = (): boolean =>
        (!reason || reason.kind === 'busy-nodes') &&
        (partitions?.some((name) => rivalPartitions.has(name)) ?? true) &&
        couldHold(inService, needs);
      return state === 'running' || (forGuests && !launch.guest && !competes())
        ? []
        : { needs, cpus: needs.cpus, jobLimitMs: timeLimitMs, expectedMs, startsInMs };
    });

    const running = relevant.filter(({ state }) => state === 'running');
    const waiting = relevant.filter(
      ({ id, state, reason }) => state === 'waiting' && !ours.has(id) && reason.kind === 'busy-nodes',
    );
    const availability = {
      ...this.#model.availability({ nodes: [...byName.values()], running, waiting, unstarted }),
      lacksTracer: nodes.some(({ name, lacksTracer }) => lacksTracer && byName.has(name)) || undefined,
    };
    if (!this.poller.isAnswering) return { ...availability, gaps: [], waitMs: UNKNOWN_WAIT_MS };
    const busyCpus = sumBy([...byName.values()], (node) => node.allocatedCpus);
    const ourCpus = sumBy(relevant, ({ id, state, cpus }) =>
      state !== 'waiting' && ours.has(id) ? cpus : 0,
    );
    const otherCpus = Math.max(0, busyCpus - ourCpus);
    const isAtQuota = relevant.some(
      ({ id, reason }) => ours.get(id)?.guest === forGuests && reason.kind === 'quota',
    );
    return { ...availability, gaps: isAtQuota ? [] : availability.gaps, busyCpus, otherCpus };
  }

  /** A node in several partitions is judged by the best one: a partition that is up, with the longest limit. */
  #nodesByName(): Map<string, BatchNode> {
    const { platform, queues } = this.settings;
    const usable = nodesIn(this.poller.cluster.listings.nodes, queues[this.audience]);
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
}
