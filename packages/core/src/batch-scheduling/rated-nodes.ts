import type { Outcome } from '@intertie/protocol';
import { uniqBy } from 'es-toolkit';
import type { Launch } from '../backend/backend.ts';
import { type HasOther, NodeRatings } from '../node-ratings/node-ratings.ts';
import type { NodeAbis } from '../node-ratings/old-nodes.ts';
import { couldHold } from './backfill-model.ts';
import type { BatchJob } from './batch-job.ts';
import { type ListedNode, nodesIn } from './listings.ts';
import type { BatchCluster, BatchLog } from './ports.ts';
import type { BatchSettings } from './settings.ts';

/** How long a failing node is first left out. It is longer than in a pool, because a queued job's exclusions are fixed. */
const FIRST_PAUSE_MS = 60_000;
/** The most nodes that one job avoids by choice, which keeps the submit command's line short. */
const MAX_EXCLUDED = 1_000;

export class RatedNodes {
  readonly #ratings = new NodeRatings(FIRST_PAUSE_MS);
  readonly #abis: NodeAbis = () => this.cluster.listings.nodes.map((node) => [node.name, node]);

  constructor(
    private readonly settings: BatchSettings,
    private readonly cluster: BatchCluster,
    private readonly nowMs: () => number,
    private readonly log: BatchLog,
  ) {}

  /** A task that ran on several nodes, or on none, says nothing about any one node. */
  ended({ launch, nodeList }: BatchJob, outcome: Outcome): Outcome {
    const nowMs = this.nowMs();
    const node = this.cluster.listings.nodes.find(({ name }) => name === nodeList)?.name;
    if (node === undefined) return outcome;
    const before = this.#ratings.leftOut(nowMs, () => true);
    const rated = this.#ratings.ended(
      launch,
      node,
      outcome,
      nowMs,
      this.#hasOtherFor(launch, false),
      this.#abis,
    );
    for (const name of this.#ratings.leftOut(nowMs, () => true)) {
      if (before.has(name)) continue;
      const { pause } = this.#ratings.standing(name, nowMs);
      this.log.warn({ node: name, ...pause }, 'a node keeps failing, and is left out');
    }
    return rated;
  }

  excludedFor({ launch, spansNodes }: BatchJob): string[] {
    const hasOther = this.#hasOtherFor(launch, spansNodes);
    const avoided = this.#ratings.nodesToAvoid(launch, this.nowMs(), hasOther, this.#abis);
    if (avoided.size === 0) return [];
    // A batch system may refuse a name that it no longer knows.
    const known = new Set(this.cluster.listings.nodes.map(({ name }) => name));
    return [...avoided].filter((name) => known.has(name)).slice(0, MAX_EXCLUDED);
  }

  leftOutOf(nodes: readonly ListedNode[]): ReadonlySet<string> {
    return this.#ratings.leftOut(this.nowMs(), (names) =>
      nodes.some(({ name, free }) => free && !names.has(name)),
    );
  }

  #hasOtherFor(launch: Launch, spansNodes: boolean): HasOther {
    return (names) => {
      const nodes = nodesIn(this.cluster.listings.nodes, [this.settings.queueOf(launch)]);
      const others = nodes.filter(({ name, free }) => free && !names.has(name));
      const distinct = uniqBy(others, ({ name }) => name);
      return couldHold(distinct, spansNodes ? launch.needs : { ...launch.needs, ranks: 1 });
    };
  }
}
