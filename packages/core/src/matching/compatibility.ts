// What a job's illegal instructions and missing C libraries say about where its other tasks should go.
import { type Abi, compareVersions, type Outcome, type Profile, type SiteId } from '@intertie/protocol';
import { omit } from 'es-toolkit';
import type { Obstacle } from '../jobs/decision.ts';
import { abiShownBy, isIncompatibility } from '../jobs/incompatibility.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import type { OpenTask } from '../jobs/task.ts';
import { combinedAbi, isKnownToHave } from '../resources/abi.ts';

/** CPUs of one level differ in their extensions, so a task tries this many sites even if none seems newer. */
const MAX_BLIND_TRIES = 3;

export class Compatibility {
  constructor(
    private readonly self: SiteId,
    private readonly profileOf: (site: SiteId) => Profile | undefined,
  ) {}

  onIncompatible({ progress }: OpenJob, site: SiteId, outcome: Outcome): void {
    const nodes = this.profileOf(site)?.nodeClasses ?? [];
    const levels = nodes.flatMap(({ cpuLevel }) => cpuLevel ?? []).sort(compareVersions);
    // `nodeInDoubt` means that the host has a newer node than the one that failed. Otherwise its newest has failed.
    const shown = abiShownBy(outcome, levels.at(outcome.nodeInDoubt ? 0 : -1));
    progress.tooOld = { ...progress.tooOld, [site]: combinedAbi(progress.tooOld?.[site] ?? {}, shown) };
  }

  /** The site can run the job after all, so its failure was particular to one task or one node. */
  onSuccess(job: OpenJob, site: SiteId): void {
    job.succeededAt ??= new Set();
    job.succeededAt.add(site);
    forget(job, [site]);
  }

  /** No site would do, so the task itself is at fault. The job's other tasks need not avoid the sites that it tried. */
  onFailedEverywhere(job: OpenJob, task: OpenTask): void {
    forget(job, sitesTooOldFor(task));
  }

  /** Why the job's tasks should avoid the site. A site that has completed one of them need not be any newer. */
  obstacleAt(job: OpenJob, site: SiteId): Obstacle | undefined {
    const obstacle = this.#obstacleByAge(job, site);
    return obstacle === 'no-newer' && job.succeededAt?.has(site) ? undefined : obstacle;
  }

  /** Home counts as new enough for the user's programs, unless it has failed one itself. */
  #obstacleByAge({ progress: { tooOld } }: OpenJob, site: SiteId): Obstacle | undefined {
    if (!tooOld) return undefined;
    const wanted = Object.values(tooOld).reduce(combinedAbi, {});
    const nodes = this.profileOf(site)?.nodeClasses ?? [];
    const isNewEnough = (node: Abi): boolean => node.cpuLevel !== undefined && isKnownToHave(node, wanted);
    if (!(site in tooOld)) return site === this.self || nodes.some(isNewEnough) ? undefined : 'no-newer';
    // A site with both old and new nodes steers the job's tasks to the new ones.
    return nodes.some(isNewEnough) && !nodes.every(isNewEnough) ? undefined : 'too-old';
  }

  /** Whether one of the sites is worth another try of a task that has just failed for an incompatibility. */
  isWorthTrying(job: OpenJob, task: OpenTask, sites: readonly SiteId[]): boolean {
    const tried = sitesTooOldFor(task);
    const mayTryBlindly = tried.length < MAX_BLIND_TRIES && !tried.includes(this.self);
    return sites.some((site) => {
      const obstacle = this.#obstacleByAge(job, site);
      return !tried.includes(site) && (!obstacle || (mayTryBlindly && obstacle === 'no-newer'));
    });
  }
}

function sitesTooOldFor({ history }: OpenTask): SiteId[] {
  return history.flatMap(({ site, outcome }) => (isIncompatibility(outcome) ? site : []));
}

function forget({ progress }: OpenJob, sites: SiteId[]): void {
  if (!progress.tooOld) return;
  const left = omit(progress.tooOld, sites);
  progress.tooOld = Object.keys(left).length > 0 ? left : undefined;
}
