import type { SiteAttempts } from '../attempts/attempt-table.ts';
import type { PlacementGroup } from '../jobs/open-job.ts';
import type { HomeSite } from '../sites/home-site.ts';
import { getOrCreate } from '../util/collections.ts';

/**
 * Bounds how many tasks wait in the home back end. Each user may always have an equal share of the back end's
 * `window`, even while others fill it, because the back end can be fair only to tasks that it has been given.
 */
export class HomeQueueLimit {
  /** The groups that found the window full, by owner, oldest first. */
  readonly #blocked = new Map<string, Set<PlacementGroup>>();

  constructor(
    private readonly site: HomeSite,
    private readonly atSite: SiteAttempts,
  ) {}

  /** Whether one more of the group's tasks may wait in the back end. If not, `retryBlocked` tries it again later. */
  admits(group: PlacementGroup): boolean {
    const { owner, interactive } = group.job.record.work;
    if (this.#hasRoomFor(owner) || (interactive && this.site.capacity.window > 0)) return true;
    getOrCreate(this.#blocked, owner, () => new Set()).add(group);
    return false;
  }

  forget(group: PlacementGroup): void {
    this.#blocked.get(group.owner)?.delete(group);
  }

  /** Tries the blocked groups in turn, for as long as there is room. */
  retryBlocked(place: (group: PlacementGroup) => void): void {
    for (const [owner, groups] of this.#blocked) {
      for (const group of groups) {
        if (!this.#hasRoomFor(owner)) break;
        groups.delete(group);
        place(group);
      }
      if (groups.size === 0) this.#blocked.delete(owner);
    }
  }

  #hasRoomFor(owner: string): boolean {
    const { window } = this.site.capacity;
    const { unstarted, queuedByOwner, queuedOwners } = this.atSite;
    return unstarted < window || (queuedByOwner.get(owner) ?? 0) < window / Math.max(1, queuedOwners);
  }
}
