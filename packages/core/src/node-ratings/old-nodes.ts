import type { Abi, Outcome } from '@intertie/protocol';
import { abiShownBy } from '../jobs/incompatibility.ts';
import { combinedAbi, isKnownToHave, partLacked } from '../resources/abi.ts';
import { BoundedMap } from './bounded-map.ts';

const MAX_REMEMBERED = 10_000;

/** Each of a site's nodes by its name. It is a function, since most tasks never need the list. */
export type NodeAbis = () => [name: string, abi: Abi][];

/** The keys of a task and of its job. */
export interface TaskKeys {
  job: string;
  task: string;
}

/** Keeps a job's tasks off those of a site's nodes that are too old for its programs. Such nodes are not broken. */
export class OldNodes {
  readonly #shownByJob = new BoundedMap<Abi>(MAX_REMEMBERED);
  readonly #failedTasks = new BoundedMap<true>(MAX_REMEMBERED);

  get isEmpty(): boolean {
    return this.#shownByJob.size === 0;
  }

  /** Learns from an incompatibility, and returns whether the site has a node that may be newer. */
  onIncompatible(
    keys: TaskKeys,
    node: string,
    outcome: Outcome,
    nodes: NodeAbis,
    hasOther: (nodes: ReadonlySet<string>) => boolean,
  ): boolean {
    const all = nodes();
    const abi = all.find(([name]) => name === node)?.[1];
    const shown = abiShownBy(outcome, abi?.cpuLevel);
    const tooOld = all.flatMap(([name, each]) => (partLacked(each, shown) ? name : []));
    if (!tooOld.includes(node) || !hasOther(new Set(tooOld))) {
      // The newest nodes fail too, so age is not the cause.
      this.#shownByJob.delete(keys.job);
      return false;
    }
    this.#shownByJob.set(keys.job, combinedAbi(this.#shownByJob.get(keys.job) ?? {}, shown));
    this.#failedTasks.set(keys.task, true);
    return true;
  }

  /** The lists of nodes that the task should avoid, the most important first. */
  toAvoid(keys: TaskKeys, programs: Abi | undefined, nodes: NodeAbis): string[][] {
    const shown = this.#shownByJob.get(keys.job);
    if (!shown && !programs) return [];
    const all = nodes();
    const where = (applies: (abi: Abi) => unknown): string[] =>
      all.flatMap(([name, abi]) => (applies(abi) ? name : []));
    const hasFailed = shown && this.#failedTasks.get(keys.task);
    return [
      where((abi) => partLacked(abi, shown)),
      where((abi) => partLacked(abi, programs)),
      hasFailed ? where((abi) => !isKnownToHave(abi, shown)) : [],
    ];
  }
}
