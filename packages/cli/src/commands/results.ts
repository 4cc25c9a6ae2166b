import type { JobInfo } from '@intertie/api';
import { formatSize } from '@intertie/common';
import type { Command } from 'commander';
import { defineCommand, JSON_OPTION } from '../arguments/define.ts';
import { jobsWithTasks, MODULE_OPTION, selectModule, taskIndex } from '../arguments/module-choice.ts';
import { download } from '../files/download.ts';
import { reportConflicts, reportGone, reportRemarks } from '../files/report.ts';
import { connect } from '../gateway/connection.ts';
import { retryAcrossRestarts } from '../gateway/retries.ts';
import { copyLog } from '../monitor/logs.ts';
import { hasEnded } from '../monitor/watch.ts';
import { note, pluralize, print, printJson } from '../terminal/print.ts';
import { countsLine, taskLabel } from '../views/job.ts';

export function addResultCommands(program: Command): void {
  defineCommand(program, 'logs <id>', "Print what a job's tasks have printed, wherever they run.", [
    'logs 12 --task 3 --stderr',
    'logs 12 --follow',
    'logs 12 --module fit',
  ])
    .option(...MODULE_OPTION)
    .option('--task <index>', 'only this task (default: all, in order)', taskIndex)
    .option('--stderr', 'stderr instead of stdout')
    .option('-f, --follow', 'go on until the task has ended')
    .action(async (id: string, { module, task, stderr, follow = false }, command) => {
      const client = await connect(command);
      const job = selectModule(await (follow ? retryAcrossRestarts(() => client.job(id)) : client.job(id)), {
        module,
        task,
      });
      const copy = (part: JobInfo, index: number): Promise<void> =>
        copyLog(client, { id: part.id, index, stream: stderr ? 'stderr' : 'stdout' }, process.stdout, follow);
      if (task !== undefined) return copy(job, task);
      const labelled = process.stdout.isTTY && job.total > 1;
      for (const part of jobsWithTasks(job)) {
        for await (const page of client.tasks(part.id)) {
          for (const each of page.filter(({ attempts }) => follow || attempts > 0)) {
            if (labelled) note(`==> task ${taskLabel(each)} <==`);
            await copy(part, each.index);
          }
        }
      }
    });

  defineCommand(
    program,
    'fetch <id>',
    'Bring back the outputs of the tasks that have succeeded. It can be repeated in mid-sweep.',
    ['fetch 12', 'fetch 12 --to results --per-task'],
  )
    .option('--to <dir>', 'where to put them', '.')
    .option(...MODULE_OPTION)
    .option(
      '--per-task',
      'write DIR/INDEX/PATH, or DIR/MODULE/INDEX/PATH, so that tasks may use the same names',
    )
    .option('--failed', 'also what failed tasks left, which may be incomplete')
    .option(...JSON_OPTION)
    .action(async (id: string, options, command) => {
      const client = await connect(command);
      const job = selectModule(await client.job(id), options);
      const fetched = await download(client, job, options);
      const { files, bytes, tasks, passedOver, conflicts, gone } = fetched;
      if (options.json) printJson(fetched);
      else
        print(
          `Fetched ${pluralize(files, 'file')} (${formatSize(bytes)}) of ${pluralize(tasks, 'task')} into ${options.to}`,
        );
      if (!hasEnded(job)) note(`Job ${id} is not over (${countsLine(job)}). Fetch again for the rest.`);
      if (!hasEnded(job) && job.verified)
        note('Until it is over, --verify may take back a result. A later fetch brings the one that stands.');
      if (passedOver > 0)
        note(`${pluralize(passedOver, 'failed task')} left files too. Add --failed to get them.`);
      reportConflicts(id, conflicts);
      reportGone(id, gone);
      reportRemarks(fetched.remarks);
      if (conflicts.length + gone.length > 0) process.exitCode = 1;
    });
}
