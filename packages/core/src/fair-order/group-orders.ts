import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { LiveAttempt } from '../jobs/job-table.ts';
import type { PlacementGroup } from '../jobs/open-job.ts';
import type { Sharing } from '../sharing/sharing.ts';
import { getOrCreate } from '../util/collections.ts';
import { GroupOrder } from './group-order.ts';
import { UserShares } from './user-shares.ts';

/**
 * Each partner's slots are shared out on their own. Otherwise a user who is busy at one partner would never get a
 * turn at another, where a job of theirs may have to run.
 */
export class GroupOrders {
  /** Counts all partners together. It only says which lane to look at first, where a look is not for one partner. */
  readonly overall: GroupOrder;
  readonly #bySite = new Map<SiteId, GroupOrder>();

  constructor(
    private readonly context: Context,
    private readonly sharing: Sharing,
  ) {
    this.overall = this.#newOrder();
  }

  at(site: SiteId): GroupOrder {
    return getOrCreate(this.#bySite, site, () => this.#newOrder());
  }

  /** One of the lane's tasks has been offered to the partner. */
  onOffered(group: PlacementGroup, site: SiteId): void {
    this.overall.onOffered(group);
    this.at(site).onOffered(group);
  }

  /** An attempt enters its phase, or leaves it. */
  count(live: LiveAttempt, change: 1 | -1): void {
    const { site, phase } = live.attempt;
    if (site === this.context.settings.self || phase === 'abandoned') return;
    this.overall.shares.count(live, change);
    this.at(site).shares.count(live, change);
  }

  #newOrder(): GroupOrder {
    return new GroupOrder(this.context, new UserShares(this.context, this.sharing));
  }
}
