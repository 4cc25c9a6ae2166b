import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { PlacementGroup } from '../jobs/open-job.ts';
import type { Links } from '../links/links.ts';
import type { Forecaster, SiteOption } from '../matching/forecaster.ts';
import { choose, MAX_WEIGHED } from './choose.ts';
import { PREFETCH_OBSTACLES } from './prefetch-planner.ts';

const DIALS_PER_DECISION = 4;
const RETRY_MS = { afterDial: 2_000, withoutRoom: 15_000 };

/** Chooses which unlinked members to dial for a task that no linked member has taken. An offer needs a link. */
export class LinkPlanner {
  constructor(
    private readonly context: Context,
    private readonly links: Links,
    private readonly forecaster: Forecaster,
  ) {}

  needsDial(site: SiteId): boolean {
    return !this.links.keepsAll && !this.links.isUp(site);
  }

  /** Returns the delay after which the group should be tried again, in case no link comes up. */
  dialFor(
    group: PlacementGroup,
    unlinked: readonly SiteId[],
    home: SiteOption | undefined,
  ): number | undefined {
    if (!this.links.canDial) return RETRY_MS.withoutRoom;
    const options: SiteOption[] = [];
    /** Sites that cannot be forecast until a link brings their advert, or that need a link to get the job's files. */
    const worthAsking: SiteId[] = [];
    for (const site of unlinked) {
      const option = this.forecaster.atPeer(group, site, home);
      if (typeof option !== 'string') options.push(option);
      else if (option === 'no-advert' || PREFETCH_OBSTACLES.includes(option) || group.job.record.sites)
        worthAsking.push(site);
      if (options.length === MAX_WEIGHED) break;
    }
    const ranked = choose(home, options, this.context.random).ranking.map(({ site }) => site);
    const betterThanHome = home ? ranked.slice(0, ranked.indexOf(this.context.settings.self)) : ranked;
    const sites = [...betterThanHome, ...worthAsking].slice(0, Math.min(group.movable, DIALS_PER_DECISION));
    for (const site of sites) this.links.dialForTask(site);
    if (sites.length > 0) return RETRY_MS.afterDial;
    return options.length > 0 ? RETRY_MS.withoutRoom : undefined;
  }
}
