import type { SystemIdentity } from '@intertie/protocol';
import { groupBy, maxBy, uniq } from 'es-toolkit';
import { HOUR_MS } from '../util/time.ts';
import { type ListedNode, type Listings, nodesIn } from './listings.ts';
import type { Queue } from './settings.ts';

/** A report is renewed after `renewMs`. The system that our own users' copies ask for is never older than `trustMs`. */
const OWN_REPORTS = { renewMs: 10 * 60_000, trustMs: HOUR_MS };
/** A node checks its system before it starts a guest, so an old report costs a host only one attempt. */
const GUEST_REPORTS_RENEW_MS = HOUR_MS;
/** How long to wait after a probe that gave no answer, or that the batch system refused. */
const PROBE_PAUSE_MS = 5 * 60_000;

/** What a node said of itself, and when by the gateway's wall clock. */
export interface NodeReport extends SystemIdentity {
  lacksTracer?: boolean;
  atMs: number;
}

export interface PartitionSystem {
  partition: string;
  system: string;
  cpuModel?: string;
}

/** What is known of the systems of a cluster's nodes, from the few that have run a probe or a copy. */
export class NodeSystems {
  readonly #probedAtMs = new Map<string, number>();

  constructor(readonly reports = new Map<string, NodeReport>()) {}

  /** Nodes are usually drained or shut down for an upgrade, so what such a node has reported no longer counts. */
  forgetUnavailable(nodes: readonly ListedNode[]): void {
    const available = new Set(nodes.flatMap(({ name, free }) => (free ? name : [])));
    for (const name of this.reports.keys()) if (!available.has(name)) this.reports.delete(name);
  }

  /** A node with no recent report is taken to be like the one of its partition that reported last. */
  describe(nodes: readonly ListedNode[]): ListedNode[] {
    const identities = new Map<string, NodeReport>();
    for (const members of Object.values(groupBy(nodes, ({ partition }) => partition))) {
      const newest = this.#newestOf(members);
      if (!newest) continue;
      const sinceMs = newest.atMs - GUEST_REPORTS_RENEW_MS;
      for (const { name } of members) {
        const own = this.reports.get(name);
        if (!identities.has(name)) identities.set(name, own && own.atMs > sinceMs ? own : newest);
      }
    }
    return nodes.map((node) => {
      const { system, cpuModel, lacksTracer } = identities.get(node.name) ?? {};
      return { ...node, system, cpuModel, lacksTracer };
    });
  }

  /** For each partition, what a job would find there. Only the last report counts, since it may follow an upgrade. */
  ofPartitions(nodes: readonly ListedNode[], nowMs: number): PartitionSystem[] {
    return Object.entries(groupBy(nodes, ({ partition }) => partition)).flatMap(([partition, members]) => {
      const { system, cpuModel, atMs = -Infinity } = this.#newestOf(members) ?? {};
      return system && Math.abs(nowMs - atMs) < OWN_REPORTS.trustMs ? { partition, system, cpuModel } : [];
    });
  }

  /** The queues to probe for our own users: the gateway's own partitions, and those in which anybody's job waits. */
  probesForUsers({ nodes, queue }: Listings, own: Queue, nowMs: number): Queue[] {
    const partitions = [
      ...nodesIn(nodes, [own, {}]).map(({ partition }) => partition),
      ...queue.flatMap(({ state, partitions }) => (state === 'waiting' ? partitions : [])),
    ];
    return this.#due(nodes, own, partitions, OWN_REPORTS.renewMs, nowMs);
  }

  probesForGuests({ nodes }: Listings, queue: Queue, nowMs: number): Queue[] {
    const partitions = nodesIn(nodes, [queue]).map(({ partition }) => partition);
    return this.#due(nodes, queue, partitions, GUEST_REPORTS_RENEW_MS, nowMs);
  }

  #due(nodes: ListedNode[], queue: Queue, partitions: string[], renewMs: number, nowMs: number): Queue[] {
    const isWithin = (atMs: number | undefined, ageMs: number): boolean =>
      atMs !== undefined && Math.abs(nowMs - atMs) < ageMs;
    const due = uniq(partitions).filter((partition) => {
      const members = nodesIn(nodes, [{ partition }]);
      const isKnown = isWithin(this.#newestOf(members)?.atMs, renewMs);
      return (
        !isKnown &&
        !isWithin(this.#probedAtMs.get(partition), PROBE_PAUSE_MS) &&
        members.some(({ free }) => free)
      );
    });
    for (const partition of due) this.#probedAtMs.set(partition, nowMs);
    return due.map((partition) => ({ ...queue, partition }));
  }

  #newestOf(nodes: readonly ListedNode[]): NodeReport | undefined {
    return maxBy(
      nodes.flatMap(({ name }) => this.reports.get(name) ?? []),
      ({ atMs }) => atMs,
    );
  }
}
