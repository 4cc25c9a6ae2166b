import { counted, note } from '../terminal/print.ts';

const SHOWN_RUNS = 20;

export interface GoneTask {
  /** Where several are fetched together. */
  module?: string;
  index: number;
}

/** Names them in runs, such as 1-400, since a restore may take thousands. */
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
    `The site no longer has the files of ${counted(gone.length, 'task')}, as after a restore without files: ${names.join(', ')}${more}. Make them again with: intertie rerun ${id}`,
  );
}
