import type { Client, JobInfo, TaskInfo } from '@intertie/api';
import { jobsWithTasks } from '../arguments/module-choice.ts';
import { download } from '../files/download.ts';
import { reportConflicts, reportRemarks } from '../files/report.ts';
import { retryAcrossRestarts } from '../gateway/retries.ts';
import { describeError } from '../process/errors.ts';
import { CLOSED_PIPE_EXIT_CODE, SIGNAL_EXIT_CODES } from '../process/exit-codes.ts';
import { note } from '../terminal/print.ts';
import { summaryLines, withDetail } from '../views/job.ts';
import { copyLog } from './logs.ts';
import { passStdin } from './stdin.ts';
import { waitForJob } from './watch.ts';

/** Shows the tasks' output in the order of their indices, fetches their files, and returns the exit code. */
export async function runInForeground(
  client: Client,
  submitted: JobInfo,
  readsStdin: boolean,
): Promise<number> {
  const { id, interactive } = submitted;
  const cancelAndExit = async (exitCode: number): Promise<void> => {
    await client.cancel(id).then(
      () => note(`Job ${id} is cancelled.`),
      () => note(`Job ${id} could not be cancelled. Try: intertie cancel ${id}`),
    );
    process.exit(exitCode);
  };
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.once(signal, () => cancelAndExit(SIGNAL_EXIT_CODES[signal]));
  // A closed pipe, as in `intertie run ... | head`, cancels the job, just as it would end a local command.
  for (const stream of [process.stdout, process.stderr])
    stream.removeAllListeners('error').on('error', () => cancelAndExit(CLOSED_PIPE_EXIT_CODE));

  const stopStdin = interactive
    ? passStdin(client, id, readsStdin, (error) => {
        // The job is cancelled, so that the task does not mistake a part of its input for all of it.
        note(`stdin could not be passed on. ${describeError(error)}`);
        void cancelAndExit(1);
      })
    : undefined;

  for (const part of jobsWithTasks(submitted)) await showOutput(client, part);
  stopStdin?.();
  const job = await waitForJob(client, id);
  const { conflicts, passedOver, remarks } = await retryAcrossRestarts(() =>
    download(client, job, { to: '.', failed: true, keepsExisting: true }),
  );
  await reportConflicts(client, id, conflicts);
  if (passedOver > 0)
    note(`Files of failed tasks did not replace yours. To get them: intertie fetch ${id} --failed`);
  reportRemarks(remarks);
  const failure = job.state === 'succeeded' ? undefined : await firstFailure(client, id);
  if (!failure) return conflicts.length > 0 ? 1 : 0;
  const { index, site, cause, detail, exitCode } = failure;
  if (job.total > 1 || job.modules) note(...summaryLines(job));
  else {
    const { advice } = await client.explain(id, index);
    const where = site ? ` at ${site}` : '';
    note(`Job ${id} ended as ${withDetail(cause ?? job.state, detail)}${where}. ${advice}`);
  }
  return exitCode || 1;
}

async function showOutput(client: Client, { id, verified }: JobInfo): Promise<void> {
  // Under --verify, it is not known which attempt's output counts until the sites agree.
  if (verified) await waitForJob(client, id);
  const copy = (index: number, stream: 'stdout' | 'stderr'): Promise<void> =>
    copyLog(client, { id, index, stream }, process[stream], true);
  for await (const page of client.tasks(id))
    for (const { index } of page) await Promise.all([copy(index, 'stdout'), copy(index, 'stderr')]);
}

async function firstFailure(client: Client, id: string): Promise<TaskInfo | undefined> {
  for await (const page of client.tasks(id)) {
    const failure = page.find(({ state }) => state !== 'succeeded');
    if (failure) return failure;
  }
  return undefined;
}
