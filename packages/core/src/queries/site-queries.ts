import type { GuestStage } from '../attempts/guest.ts';
import type { Modules } from '../gateway/assembly.ts';
import { idleCpus } from '../resources/free-gaps.ts';
import { totalCpus } from '../resources/match.ts';

/** The work in hand at one moment. */
export interface SiteStats {
  openJobs: number;
  /** Our own users', wherever they are. */
  tasks: { waiting: number; running: number };
  guests: Record<GuestStage['kind'], number>;
  /** Of this site. Under a batch system, others' jobs may hold the rest. */
  cpus: { total: number; idle: number; local: number; guests: number };
  /** Those of the jobs that were given straight to its batch system. */
  otherCpus: number;
  /** Those of our tasks that run at peers. */
  borrowedCpus: number;
  /** Our tasks that wait in the back end, and how long a small one would if it joined them. */
  queue: { tasks: number; waitMs: number };
}

/** Costs in proportion to the live attempts, however many jobs and tasks wait. */
export function takeCensus({ context, jobs, guests, attempts, site }: Modules): SiteStats {
  const { capacity, waitMs } = site;
  const home = attempts.at(context.settings.self);
  const census: SiteStats = {
    openJobs: jobs.size,
    tasks: jobs.tasks,
    guests: { offered: 0, committed: 0, running: 0, ended: 0 },
    cpus: { total: totalCpus(capacity), idle: idleCpus(capacity, capacity.gaps), local: 0, guests: 0 },
    otherCpus: capacity.otherCpus ?? 0,
    borrowedCpus: 0,
    queue: { tasks: home.unstarted, waitMs },
  };
  for (const { stage } of guests.all()) {
    census.guests[stage.kind]++;
    if (stage.kind === 'running') census.cpus.guests += stage.work.needs.cpus;
  }
  for (const host of attempts.sites()) {
    for (const { job, attempt, collecting } of attempts.at(host).entries) {
      if (attempt.phase !== 'running' || collecting) continue;
      if (host === context.settings.self) census.cpus.local += job.features.cpus;
      else census.borrowedCpus += job.features.cpus;
    }
  }
  return census;
}
