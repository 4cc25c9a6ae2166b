// Keeps the tasks of a Slurm job in groups that have fared alike. The work follows the ranges, and not their lengths.

import { getOrCreate } from '../../util/collections.ts';
import type { TravelReport } from './report.ts';

/** A job that is no array has the one task zero. */
export interface TaskGroup extends Pick<TravelReport, 'state' | 'reason'> {
  tasks: [first: number, last: number][];
}

type Standing = Omit<TaskGroup, 'tasks'>;
type Run = { first: number; last: number; standing: Standing };

/** A later word on a task takes the place of an earlier one. The groups are ordered by their first tasks. */
export function groupTasks(oldestFirst: (Standing & Partial<TaskGroup>)[]): TaskGroup[] {
  const runs: Run[] = [];
  const standings = new Map<string, Standing>();
  for (const { tasks = [[0, 0]], state, reason } of oldestFirst) {
    const key = JSON.stringify([state, reason?.kind, reason?.subject]);
    const standing = getOrCreate(standings, key, () => ({ state, reason }));
    for (const [first = 0, last = 0] of tasks) overwrite(runs, { first, last, standing });
  }
  const groups = new Map<Standing, TaskGroup>();
  for (const { first, last, standing } of runs) {
    const { tasks } = getOrCreate(groups, standing, () => ({ ...standing, tasks: [] }));
    const before = tasks.at(-1);
    if (before?.[1] === first - 1) before[1] = last;
    else tasks.push([first, last]);
  }
  return [...groups.values()];
}

export function countTasks({ tasks = [[0, 0]] }: Partial<TaskGroup>): number {
  return tasks.reduce((sum, [first, last]) => sum + last - first + 1, 0);
}

/** `runs` ascend, and do not overlap. */
function overwrite(runs: Run[], run: Run): void {
  const from = firstWhere(runs, ({ last }) => last >= run.first);
  const to = firstWhere(runs, ({ first }) => first > run.last);
  const [head, tail] = from < to ? [runs[from], runs[to - 1]] : [];
  const before = head && head.first < run.first ? [{ ...head, last: run.first - 1 }] : [];
  const after = tail && tail.last > run.last ? [{ ...tail, first: run.last + 1 }] : [];
  runs.splice(from, to - from, ...before, run, ...after);
}

function firstWhere(runs: Run[], holds: (run: Run) => boolean): number {
  let [low, high] = [0, runs.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(runs[middle] as Run)) high = middle;
    else low = middle + 1;
  }
  return low;
}
