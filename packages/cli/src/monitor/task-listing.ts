import type { Client, JobInfo, TaskInfo } from '@intertie/api';
import { printPart } from '../terminal/print.ts';

const PAGE_TASKS = 5_000;

/** Prints the job as JSON. The tasks are read page by page, so that a million are never in memory at once. */
export async function printWithTasks(client: Client, job: JobInfo): Promise<void> {
  await printPart(`${JSON.stringify(job, null, 2).replace(/\n}$/, '')},\n  "tasks": [`);
  let separator = '';
  for await (const page of client.tasks(job.id, PAGE_TASKS)) {
    await printPart(separator + page.map((task) => `\n    ${JSON.stringify(task)}`).join());
    separator = ',';
  }
  await printPart('\n  ]\n}\n');
}

/** Picks up to `limit` tasks, reading no further than it must: failed ones first, then running, then waiting. */
export async function mostRelevantTasks(client: Client, job: JobInfo, limit: number): Promise<TaskInfo[]> {
  const { id, counts } = job;
  const order = ['failed', 'lost', 'running', 'waiting', 'succeeded', 'cancelled'] as const;
  let room = limit;
  const wanted = new Map<string, number>();
  for (const state of order) {
    wanted.set(state, Math.min(room, counts[state]));
    room = Math.max(0, room - counts[state]);
  }
  const chosen: TaskInfo[] = [];
  // Tasks change state during the listing, so spare tasks fill in when a state has fewer than `counts` said.
  const spare: TaskInfo[] = [];
  const size = limit - room;
  for await (const page of client.tasks(id, PAGE_TASKS)) {
    for (const task of page) {
      const left = wanted.get(task.state) ?? 0;
      wanted.set(task.state, left - 1);
      if (left > 0) chosen.push(task);
      else if (spare.length < size) spare.push(task);
    }
    if (chosen.length >= size) break;
  }
  const places = new Map<string | undefined, number>(job.modules?.map(({ name }, place) => [name, place]));
  const placeOf = ({ module }: TaskInfo): number => places.get(module) ?? 0;
  return [...chosen, ...spare].slice(0, size).sort((a, b) => placeOf(a) - placeOf(b) || a.index - b.index);
}
