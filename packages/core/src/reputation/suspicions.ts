import type { SiteId } from '@intertie/protocol';
import type { JobId } from '../context/numbering.ts';
import { getOrCreate } from '../util/collections.ts';

const FAILURES_TO_PAUSE = 2;

export interface TaskRef {
  job: JobId;
  index: number;
}

/**
 * Tracks the failures at each site, since its last success, that may be users' own errors. The failures of a single job
 * say little about the site, so they keep only that job away from it.
 */
export class Suspicions {
  /** The failed tasks that await a second opinion, by site and job. */
  readonly #open = new Map<SiteId, Map<JobId, Set<number>>>();
  /** The job from which all the failures blamed on a site come. Null once they come from several jobs. */
  readonly #soleFailingJob = new Map<SiteId, JobId | null>();

  add(site: SiteId, { job, index }: TaskRef): void {
    const byJob = getOrCreate(this.#open, site, () => new Map<JobId, Set<number>>());
    getOrCreate(byJob, job, () => new Set()).add(index);
  }

  drop(site: SiteId, { job, index }: TaskRef): void {
    const byJob = this.#open.get(site);
    byJob?.get(job)?.delete(index);
    if (byJob?.get(job)?.size === 0) byJob.delete(job);
  }

  /** `job` is absent if the failure was clearly the site's fault, whatever the job. */
  blamed(site: SiteId, job: JobId | undefined): void {
    const earlier = this.#soleFailingJob.get(site);
    this.#soleFailingJob.set(
      site,
      job !== undefined && (earlier === undefined || earlier === job) ? job : null,
    );
  }

  clear(site: SiteId): void {
    this.#open.delete(site);
    this.#soleFailingJob.delete(site);
  }

  any(site: SiteId): boolean {
    return (this.#open.get(site)?.size ?? 0) > 0;
  }

  pausesAll(site: SiteId): boolean {
    return (this.#open.get(site)?.size ?? 0) >= FAILURES_TO_PAUSE;
  }

  pauses(site: SiteId, job: JobId): boolean {
    return (this.#open.get(site)?.get(job)?.size ?? 0) >= FAILURES_TO_PAUSE;
  }

  /** Whether all the site's failures come from one other job, which may simply be unable to run away from home. */
  onlyOtherJobFailed(site: SiteId, job: JobId): boolean {
    const failingJob = this.#soleFailingJob.get(site) ?? job;
    return (
      failingJob !== job && [...(this.#open.get(site)?.keys() ?? [])].every((other) => other === failingJob)
    );
  }
}
