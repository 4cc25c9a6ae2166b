// Tells the user which outputs were not fetched, and how to get them.

import type { Client } from '@intertie/api';
import { note, pluralize } from '../terminal/print.ts';
import { taskLabel } from '../views/job.ts';
import type { Conflict, Producer } from './download-plan.ts';

const SHOWN_SPANS = 20;

function taskName(index: number | string, module: string | undefined): string {
  return module ? `${index} of ${module}` : `${index}`;
}

export async function reportConflicts(
  client: Client,
  id: string,
  [first, ...others]: Conflict[],
): Promise<void> {
  if (!first) return;
  const more = others.length > 0 ? `, and tasks differ on ${pluralize(others.length, 'more path')}` : '';
  const { tasks, modules } = first;
  const producers = await Promise.all(
    tasks.map(async (index, at) =>
      modules ? taskName(index, modules[at]) : await client.explain(id, index).then(taskLabel, () => index),
    ),
  );
  const what = `Tasks ${producers.join(' and ')} wrote different files as ${JSON.stringify(first.path)}${more}`;
  note(`${what}. Those were not fetched. Get every task's copy with: intertie fetch ${id} --per-task`);
}

/** Lists the tasks as ranges, such as 1-400, because a restore may have lost the files of thousands. */
export function reportGone(id: string, gone: Producer[]): void {
  if (gone.length === 0) return;
  const spans: (Producer & { last: number })[] = [];
  for (const task of gone) {
    const span = spans.at(-1);
    if (span && span.module === task.module && span.last + 1 === task.index) span.last++;
    else spans.push({ ...task, last: task.index });
  }
  const names = spans
    .slice(0, SHOWN_SPANS)
    .map((span) => taskName(span.last > span.index ? `${span.index}-${span.last}` : span.index, span.module));
  const more = spans.length > SHOWN_SPANS ? ' and more, which --json lists' : '';
  note(
    `The site no longer has the files of ${pluralize(gone.length, 'task')}, as after a restore without files: ${names.join(', ')}${more}. Make them again with: intertie rerun ${id}`,
  );
}

export interface Remark extends Producer {
  text: string;
}

export function reportRemarks([first, ...others]: Remark[]): void {
  if (!first) return;
  const more =
    others.length > 0 ? `. ${pluralize(others.length, 'more task')} had a remark, which --json lists` : '';
  note(`Task ${taskName(first.index, first.module)}: ${first.text}${more}.`);
}
