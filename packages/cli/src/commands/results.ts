import { formatSize } from '@intertie/api';
import { LIMITS } from '@intertie/protocol';
import type { Command } from 'commander';
import { connect } from '../connection.ts';
import { download } from '../files/download.ts';
import type { Conflict } from '../files/download-plan.ts';
import { copyLog } from '../job/logs.ts';
import { isOver } from '../job/watch.ts';
import { countsLine } from '../terminal/job-text.ts';
import { counted, note, print, printJson } from '../terminal/print.ts';
import { whole } from '../values.ts';
import { define, JSON_OPTION } from './define.ts';

export const taskIndex = whole(0, LIMITS.taskIndex);

export function reportConflicts(id: string, [first, ...others]: Conflict[]): void {
  if (!first) return;
  const more = others.length > 0 ? `, and tasks differ on ${counted(others.length, 'more path')}` : '';
  const what = `Tasks ${first.tasks.join(' and ')} wrote different files as ${JSON.stringify(first.path)}${more}`;
  note(`${what}. Those were not fetched. Get every task's copy with: intertie fetch ${id} --per-task`);
}

export function addResultCommands(program: Command): void {
  define(program, 'logs <id>', "Print what a job's tasks have printed, wherever they run.", [
    'logs 12 --task 3 --stderr',
    'logs 12 --follow',
  ])
    .option('--task <index>', 'only this task (default: all, in order)', taskIndex)
    .option('--stderr', 'stderr instead of stdout')
    .option('-f, --follow', 'go on until the task has ended')
    .action(async (id: string, { task, stderr, follow = false }, command) => {
      const client = await connect(command);
      const copy = (index: number): Promise<void> =>
        copyLog(client, { id, index, stream: stderr ? 'stderr' : 'stdout' }, process.stdout, follow);
      if (task !== undefined) return copy(task);
      const labelled = process.stdout.isTTY && (await client.job(id)).total > 1;
      for await (const page of client.tasks(id)) {
        for (const { index } of page.filter(({ attempts }) => follow || attempts > 0)) {
          if (labelled) note(`==> task ${index} <==`);
          await copy(index);
        }
      }
    });

  define(
    program,
    'fetch <id>',
    'Bring back the outputs of the tasks that have succeeded. It can be repeated in mid-sweep.',
    ['fetch 12', 'fetch 12 --to results --per-task'],
  )
    .option('--to <dir>', 'where to put them', '.')
    .option('--per-task', 'write DIR/INDEX/PATH, so that tasks may use the same names')
    .option('--failed', 'also what failed tasks left, which may be incomplete')
    .option(...JSON_OPTION)
    .action(async (id: string, options, command) => {
      const client = await connect(command);
      const job = await client.job(id);
      const fetched = await download(client, id, options);
      const { files, bytes, tasks, passedOver, conflicts } = fetched;
      if (options.json) printJson(fetched);
      else
        print(
          `Fetched ${counted(files, 'file')} (${formatSize(bytes)}) of ${counted(tasks, 'task')} into ${options.to}`,
        );
      if (!isOver(job)) note(`Job ${id} is not over (${countsLine(job)}). Fetch again for the rest.`);
      if (passedOver > 0)
        note(`${counted(passedOver, 'failed task')} left files too. Add --failed to get them.`);
      reportConflicts(id, conflicts);
      if (conflicts.length > 0) process.exitCode = 1;
    });
}
