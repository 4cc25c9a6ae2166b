import type { JobInfo } from '@intertie/api';
import { formatSize } from '@intertie/common';
import { jobsWithTasks, MODULE_OPTION, selectModule, taskIndex } from '../arguments/module-choice.ts';
import { download } from '../files/download.ts';
import { reportConflicts, reportGone, reportRemarks } from '../files/report.ts';
import { retryAcrossRestarts } from '../gateway/retries.ts';
import { copyLog } from '../monitor/logs.ts';
import { hasEnded } from '../monitor/watch.ts';
import { note, pluralize, print, printJson } from '../terminal/print.ts';
import { countsLine, taskLabel } from '../views/job.ts';
import type { CliCommand } from './command.ts';

export function addResultCommands(program: CliCommand): void {
  program
    .siteCommand('logs <id>')
    .description("Print what a job's tasks have printed, wherever they run.")
    .examples('logs 12 --task 3 --stderr', 'logs 12 --follow', 'logs 12 --module fit')
    .option(...MODULE_OPTION)
    .option('--task <index>', "print only this task's log (default: all, in order)", taskIndex)
    .option('--stderr', 'print stderr instead of stdout')
    .option('-f, --follow', 'keep printing until the task has ended')
    .gatewayAction(async (client, id: string, { module, task, stderr, follow = false }) => {
      const whole = await (follow ? retryAcrossRestarts(() => client.job(id)) : client.job(id));
      const job = selectModule(whole, { module, task });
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

  program
    .siteCommand('fetch <id>')
    .description('Bring back the outputs of the tasks that have succeeded. Repeat it to get later ones.')
    .examples('fetch 12', 'fetch 12 --to results --per-task')
    .option('--to <dir>', 'the directory to put the outputs in', '.')
    .option(...MODULE_OPTION)
    .option(
      '--per-task',
      'write DIR/INDEX/PATH, or DIR/MODULE/INDEX/PATH, so that tasks may use the same names',
    )
    .option('--failed', 'also fetch what failed tasks left, which may be incomplete')
    .jsonOption()
    .gatewayAction(async (client, id: string, options) => {
      const job = selectModule(await client.job(id), options);
      const fetched = await download(client, job, options);
      const { files, bytes, tasks, passedOver, conflicts, gone } = fetched;
      const amount = `${pluralize(files, 'file')} (${formatSize(bytes)})`;
      if (options.json) printJson(fetched);
      else print(`Fetched ${amount} of ${pluralize(tasks, 'task')} into ${options.to}`);
      if (!hasEnded(job)) note(`Job ${id} is not over (${countsLine(job)}). Fetch again for the rest.`);
      if (!hasEnded(job) && job.verified)
        note('Until it is over, --verify may take back a result. A later fetch brings the one that stands.');
      if (passedOver > 0)
        note(`${pluralize(passedOver, 'failed task')} left files too. Add --failed to get them.`);
      await reportConflicts(client, id, conflicts);
      reportGone(id, gone);
      reportRemarks(fetched.remarks);
      if (conflicts.length + gone.length > 0) process.exitCode = 1;
    });
}
