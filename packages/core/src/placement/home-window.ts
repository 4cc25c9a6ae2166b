import type { Account } from '../handoff/ledger.ts';
import type { Lane } from '../jobs/open-job.ts';
import type { HomeSite } from './home-site.ts';

/**
 * The bound on how many tasks wait in the back end. A user may always have an equal share of it,
 * even while others fill it, or the back end could not be fair to them.
 */
export class HomeWindow {
  /** Lanes that found it full, by owner, in the order in which they did. */
  readonly #starved = new Map<string, Set<Lane>>();

  constructor(
    private readonly site: HomeSite,
    private readonly account: Account,
  ) {}

  /** Whether one more of the lane's tasks may wait in the back end. If not, `feedStarved` comes back to it. */
  admits(lane: Lane): boolean {
    const { owner, interactive } = lane.job.record.work;
    if (this.#hasRoomFor(owner) || (interactive && this.site.capacity.window > 0)) return true;
    this.#starved.set(owner, (this.#starved.get(owner) ?? new Set<Lane>()).add(lane));
    return false;
  }

  forget(lane: Lane): void {
    this.#starved.get(lane.job.record.work.owner)?.delete(lane);
  }

  /** Gives the lanes that found it full their turn, for as long as there is room. */
  feedStarved(place: (lane: Lane) => void): void {
    for (const [owner, lanes] of this.#starved) {
      for (const lane of lanes) {
        if (!this.#hasRoomFor(owner)) break;
        lanes.delete(lane);
        place(lane);
      }
      if (lanes.size === 0) this.#starved.delete(owner);
    }
  }

  #hasRoomFor(owner: string): boolean {
    const { window } = this.site.capacity;
    const { unstarted, queuedByOwner, queuedOwners } = this.account;
    return unstarted < window || (queuedByOwner.get(owner) ?? 0) < window / Math.max(1, queuedOwners);
  }
}
