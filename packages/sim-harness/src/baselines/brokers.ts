// The baseline policies that place each job once, at its submission.
import type { Job } from '../scenario/jobs.ts';
import { isLying } from '../scenario/site-behaviour.ts';
import { pick, uniformFor } from '../util/seeds.ts';
import type { BatchSite } from './batch-site.ts';
import type { Broker, BrokeredGrid } from './brokered-grid.ts';

/** The first item with the lowest score, in a list of one. No score is below zero, so the search ends at a zero. */
function lowestBy<Item>(
  items: readonly Item[],
  scoreOf: (item: Item) => number,
): { best: Item[]; score: number } {
  let [best, score] = [items.slice(0, 1), Number.POSITIVE_INFINITY];
  for (const item of items) {
    const candidate = scoreOf(item);
    if (candidate < score) [best, score] = [[item], candidate];
    if (score <= 0) break;
  }
  return { best, score };
}

function soonest(sites: readonly BatchSite[], job: Job, nowMs: number): { best: BatchSite[]; score: number } {
  return lowestBy(sites, (site) => site.plannedStartMs(job, nowMs) + site.stagingMs(job) - nowMs);
}

export function isolated(grid: BrokeredGrid): Broker {
  return { place: (job) => [grid.homeOf(job)] };
}

export function random({ replay }: BrokeredGrid): Broker {
  const uniform = uniformFor(replay.seed, 'random');
  return { place: (_job, candidates) => [pick(candidates, uniform)] };
}

export function race(): Broker {
  return { place: (_job, candidates) => candidates };
}

export function central(grid: BrokeredGrid): Broker {
  return {
    place: (job, candidates) =>
      candidates.length > 1 ? soonest(candidates, job, grid.nowMs).best : candidates,
  };
}

/** Sites with no `group` are grouped in the scenario's order, about as many to a group as there are groups. */
export function hierarchical(grid: BrokeredGrid): Broker {
  const { sites, network } = grid.replay.scenario;
  const size = Math.ceil(Math.sqrt(sites.length));
  const groupOf = new Map(sites.map((site, at) => [site, site.group ?? Math.floor(at / size)]));
  return {
    place(job, candidates): BatchSite[] {
      const near = soonest(
        candidates.filter(({ site }) => groupOf.get(site) === groupOf.get(job.home)),
        job,
        grid.nowMs,
      );
      return near.score <= network.overflow_after ? near.best : soonest(candidates, job, grid.nowMs).best;
    },
  };
}

export function leastLoaded(grid: BrokeredGrid): Broker {
  const { seed, scenario } = grid.replay;
  const intervalMs = scenario.network.advert_interval;
  const phase = uniformFor(seed, 'phases');
  const adverts = new Map(grid.sites.map((site) => [site, { atMs: -intervalMs * (1 + phase()), workMs: 0 }]));

  // Adverts are computed lazily. `beforeChange` does it before each change, so an advert never shows later events.
  const latestWorkMs = (batch: BatchSite): number => {
    const advert = adverts.get(batch) as { atMs: number; workMs: number };
    const missed = Math.floor((grid.nowMs - advert.atMs) / intervalMs);
    if (missed > 0) {
      advert.atMs += missed * intervalMs;
      advert.workMs = isLying(batch.site, advert.atMs) ? 0 : batch.workPerCpuMs(advert.atMs);
    }
    return advert.workMs;
  };
  return { beforeChange: latestWorkMs, place: (_job, candidates) => lowestBy(candidates, latestWorkMs).best };
}
