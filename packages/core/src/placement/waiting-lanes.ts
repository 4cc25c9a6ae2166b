import type { Context } from '../driver/context.ts';
import type { Lane } from '../jobs/open-job.ts';

/** Bounds what one piece of news costs. The other lanes have their turn in the next rounds. */
export const LANES_PER_ROUND = 2_048;
/** In a longer queue, most news is tried on only this many lanes, which is enough to fill the gaps of a busy site. */
const LANES_PER_GLANCE = 64;
/** How often news is tried on a whole round of such a queue. */
const FULL_LOOK_GAP_MS = 1_000;

/** The lanes with tasks that could still move. */
export class WaitingLanes {
  /** By owner. Both the owners and their lanes are kept least recently considered first. */
  readonly #byOwner = new Map<string, Set<Lane>>();
  #size = 0;
  #fullLookAtMs = Number.NEGATIVE_INFINITY;

  constructor(private readonly context: Context) {}

  get size(): number {
    return this.#size;
  }

  all(): Lane[] {
    const all: Lane[] = [];
    for (const lanes of this.#byOwner.values()) for (const lane of lanes) all.push(lane);
    return all;
  }

  add(lane: Lane): void {
    const lanes = this.#byOwner.get(lane.owner) ?? new Set<Lane>();
    this.#byOwner.set(lane.owner, lanes);
    if (!lanes.delete(lane)) this.#size++;
    lanes.add(lane);
  }

  delete(lane: Lane): void {
    const lanes = this.#byOwner.get(lane.owner);
    if (!lanes?.delete(lane)) return;
    this.#size--;
    if (lanes.size === 0) this.#byOwner.delete(lane.owner);
  }

  /**
   * All the lanes of a short queue. Of a long one, an equal number from the front of each user's, which then go to
   * the back. So one user's many jobs never hide another's few.
   */
  nextToLookAt(isUrgent: boolean): Lane[] {
    if (this.#size <= LANES_PER_ROUND) return this.all();
    const { nowMs } = this.context;
    const isFullLook = isUrgent || nowMs >= this.#fullLookAtMs;
    if (isFullLook) this.#fullLookAtMs = nowMs + FULL_LOOK_GAP_MS;
    const count = isFullLook ? LANES_PER_ROUND : LANES_PER_GLANCE;
    const owners = [...take(this.#byOwner, count)];
    const chosen = owners.flatMap(([, lanes]) => [...take(lanes, Math.ceil(count / owners.length))]);
    for (const [owner, lanes] of owners) {
      this.#byOwner.delete(owner);
      this.#byOwner.set(owner, lanes);
    }
    for (const lane of chosen) this.add(lane);
    return chosen;
  }
}

function* take<Item>(items: Iterable<Item>, count: number): Generator<Item> {
  let left = count;
  for (const item of items) {
    if (left-- <= 0) return;
    yield item;
  }
}
