import { couldHold, type HasOther, type Launch, NodeRatings } from '@intertie/core';
import type { Outcome } from '@intertie/protocol';
import type { BackendOptions } from '../../backend/site-backend.ts';
import type { Cluster } from './cluster.ts';
import type { SlurmSections } from './config.ts';
import { queueFor } from './job-options.ts';
import type { ListedNode } from './listings.ts';
import { nodesIn } from './survey.ts';

/** How long a failing node is first left out. Longer than in a pool, since sbatch fixes exclusions at submission. */
const FIRST_PAUSE_MS = 60_000;
/** Keeps sbatch's command line short. */
const MAX_EXCLUDED = 1_000;

/** The core's ratings, applied to the nodes that Slurm lists. */
export class RatedNodes {
  readonly #ratings = new NodeRatings(FIRST_PAUSE_MS);

  constructor(
    private readonly site: BackendOptions<SlurmSections>,
    private readonly cluster: Cluster,
  ) {}

  /** `nodeList` is Slurm's. A task that ran on several nodes, or on none, says nothing of any one. */
  ended(launch: Launch, nodeList: string | undefined, outcome: Outcome): Outcome {
    const node = this.cluster.listings.nodes.find(({ name }) => name === nodeList)?.name;
    if (node === undefined) return outcome;
    const before = this.#ratings.leftOut(this.#nowMs, () => true);
    const rated = this.#ratings.ended(launch, node, outcome, this.#nowMs, this.#hasOtherFor(launch, false));
    for (const name of this.#ratings.leftOut(this.#nowMs, () => true))
      if (!before.has(name))
        this.site.log.warn(
          { node: name, ...this.#ratings.standing(name, this.#nowMs).pause },
          'a node keeps failing, and is left out',
        );
    return rated;
  }

  excludedFor(launch: Launch, spansNodes: boolean): string[] {
    const shunned = this.#ratings.shunned(launch, this.#nowMs, this.#hasOtherFor(launch, spansNodes));
    if (shunned.size === 0) return [];
    // sbatch refuses a name that it no longer knows.
    const known = new Set(this.cluster.listings.nodes.map(({ name }) => name));
    return [...shunned].filter((name) => known.has(name)).slice(0, MAX_EXCLUDED);
  }

  leftOutOf(nodes: readonly ListedNode[]): ReadonlySet<string> {
    return this.#ratings.leftOut(this.#nowMs, (names) =>
      nodes.some(({ name, free }) => free && !names.has(name)),
    );
  }

  get #nowMs(): number {
    return this.site.clock.now().monotonicMs;
  }

  #hasOtherFor({ guest, supplier, needs }: Launch, spansNodes: boolean): HasOther {
    const { partition } = queueFor(this.site.config.slurm, guest, this.site.nameOf(supplier));
    return (names) => {
      const others = nodesIn(this.cluster.listings.nodes, partition).filter(
        ({ name, free }) => free && !names.has(name),
      );
      const distinct = [...new Map(others.map((node) => [node.name, node])).values()];
      return couldHold(distinct, spansNodes ? needs : { ...needs, ranks: 1 });
    };
  }
}
