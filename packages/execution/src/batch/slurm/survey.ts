import { THIS_PLATFORM } from '@intertie/common';
import {
  type Availability,
  BackfillModel,
  type BatchNode,
  couldHold,
  type Launch,
  UNKNOWN_WAIT_MS,
} from '@intertie/core';
import type { ExecutionConfig } from '../../backend/config.ts';
import type { Listings } from './commands.ts';
import type { SlurmSections } from './config.ts';
import { OVERHEAD_MS, queueFor } from './job-options.ts';
import type { ListedNode } from './listings.ts';
import type { RatedNodes } from './rated-nodes.ts';
import { isAtQuota, wantsNodes } from './states.ts';

export interface TrackedJob {
  launch: Launch;
  id: string | undefined;
}

/** The cluster as the site's own users, or its guests, may use it. */
export class Survey {
  readonly #outlook: BackfillModel;
  /** Undefined stands for Slurm's default one. */
  readonly #partitions: Set<string | undefined>;

  constructor(
    private readonly config: ExecutionConfig & SlurmSections,
    private readonly forGuests: boolean,
  ) {
    const { slurm, guests } = config;
    const names = ['', ...Object.keys(forGuests ? slurm.peers : slurm.users)];
    this.#partitions = new Set(
      names.flatMap((name) => queueFor(slurm, forGuests, name).partition?.split(',')),
    );
    this.#outlook = new BackfillModel(!forGuests || guests.span_nodes, forGuests ? OVERHEAD_MS : 0);
  }

  /** In words, a partition that the configuration relies on and Slurm does not have. */
  unknownPartition(nodes: readonly ListedNode[]): string | undefined {
    const unknown = [...this.#partitions].filter((partition) => !nodes.some((node) => isIn(node, partition)));
    if (unknown.length === 0) return undefined;
    return unknown[0] ? `partition called ${unknown[0]}` : 'default partition';
  }

  /** The partitions that the configuration relies on, if none of them is up. */
  closedPartitions(nodes: readonly ListedNode[]): string | undefined {
    const usable = this.#usable(nodes);
    if (usable.some(({ partitionIsUp }) => partitionIsUp)) return undefined;
    return [...new Set(usable.map(({ partition }) => partition))].join(', ') || undefined;
  }

  /** What Slurm would start. From listings that are not fresh, only the machines are believed, and no gap. */
  of(
    { nodes, queue }: Listings,
    isFresh: boolean,
    jobs: readonly TrackedJob[],
    wallMs: number,
    rated: Pick<RatedNodes, 'leftOutOf'>,
  ): Availability {
    const usable = this.#usable(nodes);
    const leftOut = rated.leftOutOf(usable);
    const byName = new Map<string, BatchNode & ListedNode>();
    const platform = this.config.slurm.platform ?? THIS_PLATFORM;
    // A node in several partitions counts by the one that sorts last: one that is up, with the longest limit.
    for (const node of usable.toSorted(
      (a, b) => Number(a.partitionIsUp) - Number(b.partitionIsUp) || longest(a) - longest(b) || 0,
    ))
      byName.set(node.name, { ...node, platform, free: leftOut.has(node.name) ? undefined : node.free });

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
      const { state, startsAtMs, reason = 'None', partitions } = listed.get(id ?? '') ?? {};
      const { needs, timeLimitMs: limitMs, expectedMs } = launch;
      // One that cannot have these nodes keeps no guest from them. At home it still counts as waiting, so that it moves out.
      const competes = (): boolean =>
        wantsNodes(reason) &&
        (partitions?.some((name) => rivalPartitions.has(name)) ?? true) &&
        couldHold(inService, needs);
      return state === 'RUNNING' || (this.forGuests && !launch.guest && !competes())
        ? []
        : { needs, cpus: needs.cpus, limitMs, expectedMs, startsInMs: startsAtMs && startsAtMs - wallMs };
    });

    const outlook = this.#outlook.availability({
      nodes: [...byName.values()],
      running: relevant.filter(({ state }) => state === 'RUNNING'),
      waiting: relevant.filter(
        ({ id, state, reason }) => state === 'PENDING' && !ours.has(id) && wantsNodes(reason),
      ),
      unstarted,
    });
    if (!isFresh) return { ...outlook, gaps: [], waitMs: UNKNOWN_WAIT_MS };
    const busyCpus = [...byName.values()].reduce((sum, node) => sum + node.allocatedCpus, 0);
    const ourCpus = relevant
      .filter(({ id, state }) => state !== 'PENDING' && ours.has(id))
      .reduce((sum, { cpus }) => sum + cpus, 0);
    const otherCpus = Math.max(0, busyCpus - ourCpus);
    const atQuota = relevant.some(
      ({ id, reason }) => ours.get(id)?.guest === this.forGuests && isAtQuota(reason),
    );
    return { ...outlook, gaps: atQuota ? [] : outlook.gaps, busyCpus, otherCpus };
  }

  #usable(nodes: readonly ListedNode[]): ListedNode[] {
    return nodes.filter((node) => [...this.#partitions].some((partition) => isIn(node, partition)));
  }
}

function isIn(node: ListedNode, partition: string | undefined): boolean {
  return partition === undefined ? node.inDefaultPartition : node.partition === partition;
}

function longest({ maxMs = Number.POSITIVE_INFINITY }: ListedNode): number {
  return maxMs;
}

/** `partitions` are given as sbatch takes them. */
export function nodesIn(nodes: readonly ListedNode[], partitions: string | undefined): ListedNode[] {
  const named = partitions?.split(',') ?? [undefined];
  return nodes.filter((node) => named.some((name) => isIn(node, name)));
}

/** The longest that a job may run in any of these partitions. */
export function maxMsOf(nodes: readonly ListedNode[], partitions: string | undefined): number {
  return nodesIn(nodes, partitions).reduce((most, node) => Math.max(most, longest(node)), 0);
}
