import type { Gap } from '@intertie/protocol';
import { minBy } from 'es-toolkit';
import type { Job } from '../scenario/jobs.ts';
import type { BatchSite } from './batch-site.ts';
import type { Broker, BrokeredGrid } from './brokered-grid.ts';

/**
 * Jobs wait at home. After every event the broker goes through them, shortest request first, and
 * starts each in the fullest site that could backfill it now.
 */
export function centralLate(grid: BrokeredGrid): Broker {
  const waiting: Job[] = [];
  const gapsOf = new Map<BatchSite, Gap[]>();

  const couldBackfill = (site: BatchSite, job: Job): boolean => {
    if (job.cpus > site.freeCpus) return false;
    const gaps = gapsOf.get(site) ?? site.scheduler.gaps(grid.nowMs);
    gapsOf.set(site, gaps);
    return gaps.some(
      ({ cpus, forMs }) =>
        job.cpus <= cpus && (forMs === undefined || site.requestFor(job, grid.nowMs).timeLimitMs <= forMs),
    );
  };

  return {
    place(job, candidates): BatchSite[] {
      if (job.movable)
        waiting.splice(waiting.findLastIndex(({ limitMs }) => limitMs <= job.limitMs) + 1, 0, job);
      return candidates.slice(0, 1);
    },
    beforeChange: (site) => gapsOf.delete(site),
    onStart(job): void {
      if (job.movable) waiting.splice(waiting.indexOf(job), 1);
    },
    afterEvent(): void {
      gapsOf.clear();
      for (const job of [...waiting]) {
        if (!grid.isWaiting(job) || !grid.sites.some((site) => couldBackfill(site, job))) continue;
        const candidates = grid.candidates(job);
        const home = candidates.find(({ site }) => site === job.home);
        // An input that takes longer to move than the job would wait keeps it at home.
        const waitMs =
          (job.inputBytes > 0 || job.dataset) && home
            ? home.plannedStartMs(job, grid.nowMs) - grid.nowMs
            : Number.POSITIVE_INFINITY;
        const hosts = candidates.filter((host) => couldBackfill(host, job) && host.stagingMs(job) <= waitMs);
        const fullest = minBy(hosts, ({ freeCpus }) => freeCpus);
        if (fullest) grid.startAt(fullest, job);
      }
    },
  };
}
