import type { Gap, Load, Needs, NodeClass } from '@intertie/protocol';
import { fits, minus } from '../local-scheduling/resources.ts';
import { suits } from './match.ts';

export function hasRoom({ gaps, queueOpen }: Pick<Load, 'gaps' | 'queueOpen'>): boolean {
  return gaps.length > 0 || queueOpen;
}

export function aged({ nodeClass, cpus, memoryBytes, gpus, forMs }: Gap, ageMs: number): Gap {
  return {
    nodeClass,
    cpus,
    memoryBytes,
    gpus,
    forMs: forMs === undefined ? undefined : Math.max(0, forMs - ageMs),
  };
}

/** A site's gaps as we believe them to be now: aged, and less what we have sent since. */
export class Room {
  readonly #gaps: Gap[];

  constructor(
    private readonly nodeClasses: readonly NodeClass[],
    gaps: readonly Gap[],
    ageMs: number,
  ) {
    this.#gaps = gaps.map((gap) => aged(gap, ageMs));
  }

  has(needs: Needs, forMs: number): boolean {
    return this.#find(needs, forMs) !== undefined;
  }

  /** Gaps on one class of node may overlap, so a task is taken out of all of them. */
  take(needs: Needs): void {
    const taken = this.#find(needs, 0);
    for (const gap of this.#gaps) {
      if (gap.nodeClass === taken?.nodeClass) Object.assign(gap, minus(gap, needs));
    }
  }

  #find(needs: Needs, forMs: number): Gap | undefined {
    for (const gap of this.#gaps) {
      if (fits(needs, gap) && forMs <= (gap.forMs ?? forMs) && suits(this.nodeClasses[gap.nodeClass], needs))
        return gap;
    }
    return undefined;
  }
}
