import type { SiteId } from '@intertie/protocol';
import type { PrefetchRequests } from '../attempts/prefetch-requests.ts';
import type { Context } from '../context/context.ts';
import type { Obstacle, RuledOut } from '../jobs/decision.ts';
import type { PlacementGroup } from '../jobs/open-job.ts';
import type { Forecaster } from '../matching/forecaster.ts';
import { choose } from './choose.ts';

/** The obstacles of a site that has room, and that a prefetch can remove. */
export const PREFETCH_OBSTACLES: readonly Obstacle[] = ['checking-files', 'lacks-files', 'awaits-inputs'];

/** Chooses which peers to ask about a job's shared sets, and which one to send them to. */
export class PrefetchPlanner {
  constructor(
    private readonly context: Context,
    private readonly prefetches: PrefetchRequests,
    private readonly forecaster: Forecaster,
  ) {}

  /** Starts at most one download, since it may make the others needless. Returns whether it did. */
  prepare(group: PlacementGroup, unready: readonly RuledOut[]): boolean {
    if (unready.length === 0) return false;
    const sitesWith = (wanted: Obstacle): SiteId[] =>
      unready.filter(({ obstacle }) => obstacle === wanted).map(({ site }) => site);
    for (const site of sitesWith('checking-files')) this.prefetches.ask('check', group.job, site);
    for (const site of sitesWith('awaits-inputs')) this.prefetches.join('download', group.job, site);
    const lacking = sitesWith('lacks-files').map((site) => this.forecaster.at(group, site));
    const { ranking } = choose(undefined, lacking, this.context.random);
    return ranking.some(({ site }) => this.prefetches.ask('download', group.job, site));
  }
}
