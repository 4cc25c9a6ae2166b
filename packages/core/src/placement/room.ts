import type { Gap, Needs, NodeClass } from '@intertie/protocol';
import { fits, minus } from '../local-scheduling/resources.ts';
import { suits } from './match.ts';

/** A site's gaps as we believe them to be now: aged, and less what we have sent since. */
export class Room {
  readonly #gaps: Gap[];

  constructor(
    private readonly nodeClasses: readonly NodeClass[],
    gaps: readonly Gap[],
    ageMs: number,
  ) {
    this.#gaps = gaps.map((gap) => ({
      ...gap,
      forMs: gap.forMs === undefined ? undefined : gap.forMs - ageMs,
    }));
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
    return this.#gaps.find(
      (gap) =>
        fits(needs, gap) && forMs <= (gap.forMs ?? forMs) && suits(this.nodeClasses[gap.nodeClass], needs),
    );
  }
}
