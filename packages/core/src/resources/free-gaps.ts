import type { Gap, Load, Needs, Profile } from '@intertie/protocol';
import { sum } from 'es-toolkit';
import { partLacked } from './abi.ts';
import { canExecute, mustSpan, suits } from './match.ts';
import { fits, minus, perRank, type Resources, timesFitting } from './resources.ts';

export function hasRoom({ gaps, queueOpen }: Pick<Load, 'gaps' | 'queueOpen'>): boolean {
  return gaps.length > 0 || queueOpen;
}

/** The gap as it is `ageMs` after it was reported. */
export function aged({ nodeClass, cpus, memoryBytes, gpus, forMs, nodes }: Gap, ageMs: number): Gap {
  return {
    nodeClass,
    cpus,
    memoryBytes,
    gpus,
    forMs: forMs === undefined ? undefined : Math.max(0, forMs - ageMs),
    nodes,
  };
}

/** Shrinks the gaps so that none offers more than `cpus`. */
export function cappedAt(gaps: readonly Gap[], cpus: number): Gap[] {
  if (cpus <= 0) return [];
  return gaps.map((gap) => ({
    ...gap,
    cpus: Math.min(gap.cpus, cpus),
    nodes: gap.nodes && Math.min(gap.nodes, Math.ceil(cpus / gap.cpus)),
  }));
}

/** Our estimate of a site's gaps now: its last report, less the time passed and the tasks sent since. */
export class FreeGaps {
  readonly #gaps: Gap[];

  constructor(
    private readonly site: Pick<Profile, 'nodeClasses' | 'spansNodes'>,
    gaps: readonly Gap[],
    ageMs: number,
  ) {
    this.#gaps = gaps.map((gap) => aged(gap, ageMs));
  }

  get gaps(): Gap[] {
    return this.#gaps.filter(({ cpus }) => cpus > 0);
  }

  has(needs: Needs, forMs: number): boolean {
    if (!mustSpan(this.site, needs)) return this.#find(needs, forMs) !== undefined;
    let ranks = 0;
    for (const gap of this.#gaps) {
      if (lasts(gap, forMs) && canExecute(this.site.nodeClasses[gap.nodeClass], needs))
        ranks += (gap.nodes ?? 1) * timesFitting(perRank(needs), gap);
    }
    return ranks >= (needs.ranks ?? 1);
  }

  /** The most that is free for one such task. A full site reports no memory or GPUs, so those count as unlimited. */
  freeFor(needs: Needs): Resources {
    const { site } = this;
    const unknown = { memoryBytes: Infinity, gpus: Infinity };
    if (mustSpan(site, needs)) return { ...unknown, cpus: idleCpus(site, this.gaps) };
    let widest: Resources = { ...unknown, cpus: 0 };
    for (const gap of this.#gaps)
      if (gap.cpus > widest.cpus && this.#isOnSuitableNode(gap, needs)) widest = gap;
    return widest;
  }

  take(needs: Needs): void {
    if (!mustSpan(this.site, needs)) {
      this.#takeOnOneNode(needs);
      return;
    }
    const each = { ...needs, ...perRank(needs) };
    for (let left = needs.ranks ?? 1; left > 0 && this.#takeOnOneNode(each); ) left--;
  }

  #takeOnOneNode(needs: Needs): boolean {
    const taken = this.#find(needs, 0);
    if (!taken) return false;
    const { nodeClass, nodes = 1 } = taken;
    if (nodes > 1) {
      taken.nodes = nodes - 1;
      this.#gaps.unshift({ ...taken, ...minus(taken, needs), nodes: 1 });
      return true;
    }
    const overlap = this.site.nodeClasses[nodeClass]?.nodes === 1;
    for (const gap of this.#gaps) {
      if (gap === taken || (overlap && gap.nodeClass === nodeClass)) Object.assign(gap, minus(gap, needs));
    }
    return true;
  }

  #find(needs: Needs, forMs: number): Gap | undefined {
    for (const gap of this.#gaps) {
      if (fits(needs, gap) && lasts(gap, forMs) && this.#isOnSuitableNode(gap, needs)) return gap;
    }
    return undefined;
  }

  /** A back end keeps a task off the nodes that are too old for its programs, unless it has no others. */
  #isOnSuitableNode({ nodeClass }: Gap, needs: Needs): boolean {
    const { nodeClasses } = this.site;
    if (!suits(nodeClasses[nodeClass], needs)) return false;
    if (!partLacked(nodeClasses[nodeClass], needs.programs)) return true;
    return !nodeClasses.some((node) => suits(node, needs) && !partLacked(node, needs.programs));
  }
}

function lasts(gap: Gap, forMs: number): boolean {
  return forMs <= (gap.forMs ?? forMs);
}

/** The gaps of a class with a single node overlap, so only the largest of them counts. */
export function idleCpus({ nodeClasses }: Pick<Profile, 'nodeClasses'>, gaps: readonly Gap[]): number {
  const byClass = nodeClasses.map(({ nodes }, nodeClass) => {
    const free = gaps.filter((gap) => gap.nodeClass === nodeClass).map((gap) => gap.cpus * (gap.nodes ?? 1));
    return free.reduce((all, cpus) => (nodes === 1 ? Math.max(all, cpus) : all + cpus), 0);
  });
  return sum(byClass);
}
