import type { Modules } from './assembly.ts';
import { closedCount } from './jobs/job.ts';

/** What a site is doing at one moment. */
export interface Activity {
  cpus: number;
  /** Our tasks at home. */
  ownCpus: number;
  guestCpus: number;
  /** Our tasks at peers. */
  borrowedCpus: number;
  runningTasks: number;
  waitingTasks: number;
}

/** Costs in proportion to the open jobs and live attempts, however many tasks wait. */
export function activityOf({ context, site, jobs, ledger, guests }: Modules): Activity {
  const cpus = site.profile.nodeClasses.reduce((sum, { nodes, cpus }) => sum + nodes * cpus, 0);
  const activity = { cpus, ownCpus: 0, guestCpus: 0, borrowedCpus: 0, runningTasks: 0, waitingTasks: 0 };
  for (const { progress } of jobs.all()) {
    activity.runningTasks += progress.running;
    activity.waitingTasks += progress.total - progress.running - closedCount(progress);
  }
  for (const host of ledger.sites()) {
    const field = host === context.settings.self ? 'ownCpus' : 'borrowedCpus';
    for (const { job, attempt, collecting } of ledger.at(host).entries) {
      if (attempt.phase === 'running' && !collecting) activity[field] += job.features.cpus;
    }
  }
  for (const { stage } of guests.all()) {
    if (stage.kind === 'running') activity.guestCpus += stage.work.needs.cpus;
  }
  return activity;
}
