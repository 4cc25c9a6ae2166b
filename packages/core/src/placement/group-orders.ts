import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { LiveAttempt } from '../jobs/job-table.ts';
import type { PlacementGroup } from '../jobs/open-job.ts';
import type { Sharing } from '../sharing/sharing.ts';
import { getOrCreate } from '../util/collections.ts';
import { GroupOrder } from './group-order.ts';
import { UserShares } from './user-shares.ts';

/**
 * Keeps a separate order for each partner. With a single order, a user who is busy at one partner would never get a
 * turn at another, where some job of theirs may have to run.
 */
export class GroupOrders {
  /** Counts all partners together. It decides which group to try first when no one partner is in question. */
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

  onOffered(group: PlacementGroup, site: SiteId): void {
    this.overall.onOffered(group);
    this.at(site).onOffered(group);
  }

  /** Called with 1 when an attempt enters a phase, and with -1 when it leaves one. */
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
