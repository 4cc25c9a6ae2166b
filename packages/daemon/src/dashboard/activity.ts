import type { LoadInfo } from '@intertie/api';
import type { SiteStats } from '@intertie/core';

/** The figures that the charts follow. */
export type Activity = Omit<LoadInfo['now'], 'at'>;

export function activityOf({ cpus, otherCpus, borrowedCpus, tasks, guests }: SiteStats): Activity {
  return {
    cpus: cpus.total,
    ownCpus: cpus.local,
    guestCpus: cpus.guests,
    otherCpus,
    borrowedCpus,
    runningTasks: tasks.running,
    runningGuests: guests.running,
    waitingTasks: tasks.waiting,
  };
}
