import type { Context } from '../context/context.ts';
import type { PlacementGroup } from '../jobs/open-job.ts';
import { firstItems, getOrCreate } from '../util/collections.ts';

/** Bounds the cost of one round of placement. The other groups have their turn in later rounds. */
export const GROUPS_PER_ROUND = 2_048;
/** In a longer queue, most rounds try only this many groups, which is enough to fill the gaps of a busy site. */
const GROUPS_PER_QUICK_SCAN = 64;
/** How often such a queue gets a scan of the full `GROUPS_PER_ROUND`. */
const FULL_SCAN_INTERVAL_MS = 1_000;

/** The groups with tasks that could still move. */
export class WaitingGroups {
  /** The groups of each owner. Among owners and among their groups, the least recently considered comes first. */
  readonly #byOwner = new Map<string, Set<PlacementGroup>>();
  #size = 0;
  #fullScanAtMs = -Infinity;

  constructor(private readonly context: Context) {}

  get size(): number {
    return this.#size;
  }

  all(): PlacementGroup[] {
    const all: PlacementGroup[] = [];
    for (const groups of this.#byOwner.values()) for (const group of groups) all.push(group);
    return all;
  }

  add(group: PlacementGroup): void {
    const groups = getOrCreate(this.#byOwner, group.owner, () => new Set());
    if (!groups.delete(group)) this.#size++;
    groups.add(group);
  }

  delete(group: PlacementGroup): void {
    const groups = this.#byOwner.get(group.owner);
    if (!groups?.delete(group)) return;
    this.#size--;
    if (groups.size === 0) this.#byOwner.delete(group.owner);
  }

  /**
   * Returns all the groups of a short queue. From a long queue it takes an equal number from the front of each user's
   * list, and moves them to the back. So one user's many jobs never hide another's few.
   */
  nextToScan(isUrgent: boolean): PlacementGroup[] {
    if (this.#size <= GROUPS_PER_ROUND) return this.all();
    const { nowMs } = this.context;
    const isFullScan = isUrgent || nowMs >= this.#fullScanAtMs;
    if (isFullScan) this.#fullScanAtMs = nowMs + FULL_SCAN_INTERVAL_MS;
    const count = isFullScan ? GROUPS_PER_ROUND : GROUPS_PER_QUICK_SCAN;
    const owners = firstItems(this.#byOwner, count);
    const chosen = owners.flatMap(([, groups]) => firstItems(groups, Math.ceil(count / owners.length)));
    for (const [owner, groups] of owners) {
      this.#byOwner.delete(owner);
      this.#byOwner.set(owner, groups);
    }
    for (const group of chosen) this.add(group);
    return chosen;
  }
}
