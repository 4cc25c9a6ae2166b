// Under --verify a task runs at several sites, one after another.

import type { SiteId } from '@intertie/protocol';
import { sum } from 'es-toolkit';
import { closedCount } from '../jobs/job.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import { runningAttempt, votesOf } from '../jobs/task.ts';
import { type Ballot, countVotes } from '../jobs/vote.ts';
import type { Reputation } from '../reputation/reputation.ts';

/** How many of `sites`, at their current ratings, must agree for a result to be right with `confidence`. */
export function runsPerTask(confidence: number, sites: readonly SiteId[], reputation: Reputation): number {
  const ballots: Ballot[] = [];
  for (const site of sites) {
    ballots.push({ site, digest: '', errorChance: 1 - reputation.standing(site).right.chance });
    if (countVotes(ballots, { confidence, hasSiteLeft: true, spotCheck: false }).kind !== 'again') break;
  }
  return Math.max(1, ballots.length);
}

/** Counts the runs that have not started: the total, and the most that any one task still needs. */
export function unstartedRuns(job: OpenJob, perTask: number): { all: number; most: number } {
  const untouched = job.progress.total - closedCount(job.progress) - job.tasks.size;
  const runs = { all: untouched * perTask, most: untouched > 0 ? perTask : 0 };
  for (const task of job.tasks.values()) {
    const left = Math.max(1, perTask - votesOf(task).length) - (runningAttempt(task) ? 1 : 0);
    runs.all += left;
    runs.most = Math.max(runs.most, left);
  }
  return runs;
}

/** How many slots can be kept busy. No site runs a task twice, so smaller sites limit the use of a large one. */
export function usableSlots(slotsBySite: readonly number[], perTask: number): number {
  const largestFirst = slotsBySite.toSorted((a, b) => b - a);
  let slots = sum(largestFirst);
  let tasksPerRound = slots / perTask;
  for (const [rank, largest] of largestFirst.slice(0, Math.min(perTask, largestFirst.length) - 1).entries()) {
    slots -= largest;
    tasksPerRound = Math.min(tasksPerRound, slots / (perTask - rank - 1));
  }
  return Math.floor(tasksPerRound * perTask);
}
