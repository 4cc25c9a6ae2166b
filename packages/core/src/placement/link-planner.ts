import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { Forecaster, SiteOption } from '../forecasts/forecaster.ts';
import type { PlacementGroup } from '../jobs/open-job.ts';
import type { Links } from '../links/links.ts';
import { choose, MAX_WEIGHED } from './choose.ts';

const DIALS_PER_DECISION = 4;
const RETRY_MS = { afterCall: 2_000, withoutRoom: 15_000 };

/** Finds the members that are worth a link, for tasks that no linked one has taken. Offers go only over links. */
export class LinkPlanner {
  constructor(
    private readonly context: Context,
    private readonly links: Links,
    private readonly forecaster: Forecaster,
  ) {}

  needsDial(site: SiteId): boolean {
    return !this.links.keepsAll && !this.links.isUp(site);
  }

  /** Returns when the lane should be looked at again, in case nothing comes of it. */
  dialFor(
    group: PlacementGroup,
    unlinked: readonly SiteId[],
    home: SiteOption | undefined,
  ): number | undefined {
    if (!this.links.canDial) return RETRY_MS.withoutRoom;
    const options: SiteOption[] = [];
    /** Those that only a link can tell us about soon enough. */
    const worthAsking: SiteId[] = [];
    for (const site of unlinked) {
      const option = this.forecaster.atPeer(group, site, home);
      if (typeof option !== 'string') options.push(option);
      else if (option === 'no-advert' || group.job.record.sites) worthAsking.push(site);
      if (options.length === MAX_WEIGHED) break;
    }
    const ranked = choose(home, options, this.context.random).ranking.map(({ site }) => site);
    const beatHome = home ? ranked.slice(0, ranked.indexOf(this.context.settings.self)) : ranked;
    const sites = [...beatHome, ...worthAsking].slice(0, Math.min(group.movable, DIALS_PER_DECISION));
    for (const site of sites) this.links.dialForTask(site);
    if (sites.length > 0) return RETRY_MS.afterCall;
    return options.length > 0 ? RETRY_MS.withoutRoom : undefined;
  }
}
