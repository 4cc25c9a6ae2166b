import type { Profile } from '@intertie/protocol';
import type { AttemptTable } from '../attempts/attempt-table.ts';
import { type GuestStage, waitsOnOrigin } from '../attempts/guest.ts';
import type { GuestTable } from '../attempts/guest-table.ts';
import type { OpenAuditEntry } from '../audit/entry.ts';
import type { AuditTrail } from '../audit/trail.ts';
import type { Context } from '../context/context.ts';
import type { JobTable } from '../jobs/job-table.ts';
import { idleCpus } from '../resources/free-gaps.ts';
import { totalCpus } from '../resources/match.ts';
import type { HomeSite } from '../sites/home-site.ts';

/** A snapshot of the site's work, for metrics and the dashboard. */
export interface SiteStats {
  openJobs: number;
  /** Our own users' tasks, at any site. */
  tasks: { waiting: number; running: number };
  guests: Record<GuestStage['kind'], number>;
  /** This site's CPUs. Under a batch system, other people's jobs may hold the rest. */
  cpus: { total: number; idle: number; local: number; guests: number };
  /** The CPUs of jobs that were submitted straight to the batch system. */
  otherCpus: number;
  /** The CPUs of our tasks that run at peers. */
  borrowedCpus: number;
  /** How many of our tasks wait in the back end, and how long a small new task would wait there. */
  queue: { tasks: number; waitMs: number };
}

/** Answers questions about this site. It changes nothing. */
export class SiteQueries {
  constructor(
    private readonly context: Context,
    private readonly site: HomeSite,
    private readonly jobs: JobTable,
    private readonly attempts: AttemptTable,
    private readonly guests: GuestTable,
    private readonly trail: AuditTrail,
  ) {}

  profile(): Profile {
    return this.site.profile;
  }

  /** The work that the site still holds, which a drain waits for. */
  occupancy(): { guests: number; uncollected: number; ownTasks: number } {
    const { context, guests, attempts } = this;
    const all = [...guests.all()];
    return {
      guests: all.filter(({ stage }) => stage.kind !== 'ended').length,
      uncollected: all.filter((guest) => guest.stage.kind === 'ended' && waitsOnOrigin(guest)).length,
      ownTasks: attempts.at(context.settings.self).held,
    };
  }

  underWay(): OpenAuditEntry[] {
    return this.trail.underWay();
  }

  /** The cost grows with the live attempts, and not with the number of waiting jobs and tasks. */
  stats(): SiteStats {
    const { context, jobs, guests, attempts, site } = this;
    const { capacity, waitMs } = site;
    const home = attempts.at(context.settings.self);
    const stats: SiteStats = {
      openJobs: jobs.size,
      tasks: jobs.tasks,
      guests: { offered: 0, committed: 0, running: 0, ended: 0 },
      cpus: { total: totalCpus(capacity), idle: idleCpus(capacity, capacity.gaps), local: 0, guests: 0 },
      otherCpus: capacity.otherCpus ?? 0,
      borrowedCpus: 0,
      queue: { tasks: home.unstarted, waitMs },
    };
    for (const { stage } of guests.all()) {
      stats.guests[stage.kind]++;
      if (stage.kind === 'running') stats.cpus.guests += stage.work.needs.cpus;
    }
    for (const host of attempts.sites()) {
      for (const { job, attempt, collecting } of attempts.at(host).entries) {
        if (attempt.phase !== 'running' || collecting) continue;
        if (host === context.settings.self) stats.cpus.local += job.features.cpus;
        else stats.borrowedCpus += job.features.cpus;
      }
    }
    return stats;
  }
}
