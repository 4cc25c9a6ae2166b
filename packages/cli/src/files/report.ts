// Tells the user which outputs were not fetched, and how to get them.

import { note, pluralize } from '../terminal/print.ts';
import type { Conflict } from './download-plan.ts';

const SHOWN_RUNS = 20;

export function reportConflicts(id: string, [first, ...others]: Conflict[]): void {
  if (!first) return;
  const more = others.length > 0 ? `, and tasks differ on ${pluralize(others.length, 'more path')}` : '';
  const { tasks, modules } = first;
  const producers = tasks.map((index, at) => (modules ? `${index} of ${modules[at]}` : index));
  const what = `Tasks ${producers.join(' and ')} wrote different files as ${JSON.stringify(first.path)}${more}`;
  note(`${what}. Those were not fetched. Get every task's copy with: intertie fetch ${id} --per-task`);
}

export interface GoneTask {
  /** Set when several modules are fetched together. */
  module?: string;
  index: number;
}

/** Lists the tasks as ranges, such as 1-400, because a restore may have lost the files of thousands. */
export function reportGone(id: string, gone: GoneTask[]): void {
  if (gone.length === 0) return;
  const runs: (GoneTask & { last: number })[] = [];
  for (const task of gone) {
    const run = runs.at(-1);
    if (run && run.module === task.module && run.last + 1 === task.index) run.last++;
    else runs.push({ ...task, last: task.index });
  }
  const names = runs
    .slice(0, SHOWN_RUNS)
    .map(
      ({ module, index, last }) =>
        `${index}${last > index ? `-${last}` : ''}${module ? ` of ${module}` : ''}`,
    );
  const more = runs.length > SHOWN_RUNS ? ' and more, which --json lists' : '';
  note(
    `The site no longer has the files of ${pluralize(gone.length, 'task')}, as after a restore without files: ${names.join(', ')}${more}. Make them again with: intertie rerun ${id}`,
  );
}

export interface Remark extends GoneTask {
  text: string;
}

export function reportRemarks([first, ...others]: Remark[]): void {
  if (!first) return;
  const more =
    others.length > 0 ? `. ${pluralize(others.length, 'more task')} had a remark, which --json lists` : '';
  note(`Task ${first.index}${first.module ? ` of ${first.module}` : ''}: ${first.text}${more}.`);
}
