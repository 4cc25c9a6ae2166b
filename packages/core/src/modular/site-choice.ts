import type { SiteId } from '@intertie/protocol';
import type { Obstacle } from '../jobs/decision.ts';

/** Bounds both the list of candidates and the list of sites that are ruled out. */
const MAX_RECORDED = 20;

export interface ModuleOdds {
  name: string;
  tasks: number;
  /** The chance that one task survives at the site, or the reason why the site cannot take the module. */
  at(site: SiteId): number | Obstacle;
}

export interface SiteChoice {
  /** The best comes first. */
  candidates: {
    site: SiteId;
    /** The logarithm of the chance that every task survives. For a large sweep the chance itself would underflow. */
    logSurvival: number;
    /** The module that is most likely to lose a task there. */
    weakest: string;
  }[];
  /** `module` is the first module that the site cannot take, if that is the obstacle. */
  ruledOut: { site: SiteId; obstacle: Obstacle; module?: string }[];
  unlisted: number;
}

/**
 * Ranks the sites that can take every module by the product of all the tasks' chances, as in the Reliability Based
 * Scheduling Model. A site with a `reasonToAvoid` it counts only if no other is left. Ties keep their order.
 */
export function rankSites(
  sites: readonly SiteId[],
  modules: readonly ModuleOdds[],
  reasonToAvoid: (site: SiteId) => Obstacle | undefined,
): SiteChoice {
  const fitting: SiteChoice['candidates'] = [];
  const unfit: SiteChoice['ruledOut'] = [];
  for (const site of sites) {
    const verdict = judge(site, modules);
    if ('obstacle' in verdict) unfit.push(verdict);
    else fitting.push(verdict);
  }
  const trusted = fitting.filter(({ site }) => !reasonToAvoid(site));
  const avoided = fitting.flatMap(({ site }) => {
    const obstacle = trusted.length > 0 ? reasonToAvoid(site) : undefined;
    return obstacle ? [{ site, obstacle }] : [];
  });
  const candidates = (trusted.length > 0 ? trusted : fitting)
    .sort((a, b) => b.logSurvival - a.logSurvival)
    .slice(0, MAX_RECORDED);
  const nearestFirst = unfit.sort(
    (a, b) => Number(a.obstacle === 'not-permitted') - Number(b.obstacle === 'not-permitted'),
  );
  const ruledOut = [...avoided, ...nearestFirst].slice(0, MAX_RECORDED);
  return { candidates, ruledOut, unlisted: sites.length - candidates.length - ruledOut.length };
}

function judge(site: SiteId, modules: readonly ModuleOdds[]): SiteChoice['candidates' | 'ruledOut'][number] {
  let logSurvival = 0;
  let weakest = { name: '', log: Infinity };
  for (const { name, tasks, at } of modules) {
    const chance = at(site);
    if (typeof chance === 'string') return { site, obstacle: chance, module: name };
    // The logarithm is kept finite, since JSON cannot store infinity.
    const log = tasks * Math.log(Math.max(chance, Number.MIN_VALUE));
    logSurvival += log;
    if (log < weakest.log) weakest = { name, log };
  }
  return { site, logSurvival, weakest: weakest.name };
}
