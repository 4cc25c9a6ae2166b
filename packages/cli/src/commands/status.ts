import { ApiError, JOB_STATES } from '@intertie/api';
import { formatDuration } from '@intertie/common';
import { Option } from 'commander';
import { jobsWithTasks, MODULE_OPTION, selectModule, taskIndex } from '../arguments/module-choice.ts';
import { slurmJobId } from '../arguments/slurm-job-id.ts';
import { duration, wholeNumber } from '../arguments/values.ts';
import { connect } from '../gateway/connection.ts';
import { mostRelevantTasks, printWithTasks } from '../monitor/task-listing.ts';
import { earlyWarning, hasEnded, waitForJob } from '../monitor/watch.ts';
import { UsageError } from '../process/errors.ts';
import { TIMEOUT_EXIT_CODE } from '../process/exit-codes.ts';
import { note, pluralize, print, printJson } from '../terminal/print.ts';
import { explanationLines } from '../views/explanation.ts';
import { jobTable, overviewLines, summaryLines, taskTable } from '../views/job.ts';
import { siteChoiceLines } from '../views/modular.ts';
import { slurmJobTable } from '../views/slurm-jobs.ts';
import type { CliCommand } from './command.ts';

const NOT_FOUND = 404;
const SHOWN_TASKS = 20;
const GRACE_MS = 3_000;
const MAX_TIMER_MS = 2 ** 31 - GRACE_MS;
/** `cancel` waits a little longer than the gateway waits for a host to confirm that a task has stopped. */
const CANCEL_WAIT_MS = 12_000;

export function addStatusCommands(program: CliCommand): void {
  program
    .siteCommand('wait <id>')
    .description(
      `Wait for a job to end. It exits with 0 only if every task succeeded, and with ${TIMEOUT_EXIT_CODE} on a timeout.`,
    )
    .examples('wait 12 && intertie fetch 12', 'wait 12 --timeout 60s')
    .option('--timeout <duration>', 'stop waiting after this long; the job goes on', duration)
    .jsonOption()
    .action(async (id: string, { timeout, json }, command) => {
      // A gateway that hangs or is down must not make the wait longer than --timeout.
      const giveUp = (): void => {
        note(`Gave up waiting after ${formatDuration(timeout)}. The gateway does not answer.`);
        process.exit(TIMEOUT_EXIT_CODE);
      };
      if (timeout < MAX_TIMER_MS) setTimeout(giveUp, timeout + GRACE_MS).unref();
      const job = await waitForJob(await connect(command), id, timeout);
      if (json) printJson(job);
      else print(...summaryLines(job));
      if (!hasEnded(job)) note(`Gave up waiting after ${formatDuration(timeout)}. The job goes on.`);
      else if (job.state === 'failed')
        note(
          `\`intertie status ${id}\` lists the failures, and \`intertie rerun ${id}\` runs only them again.`,
        );
      process.exitCode = hasEnded(job) ? Number(job.state !== 'succeeded') : TIMEOUT_EXIT_CODE;
    });

  program
    .siteCommand('status <id>')
    .description('Show the state of a job and its tasks.')
    .examples('status 12', 'status 12 --json')
    .option(...MODULE_OPTION)
    .option('--all', `list every task, and not only ${SHOWN_TASKS}`)
    .jsonOption()
    .gatewayAction(async (client, id: string, { module, all, json }) => {
      const job = selectModule(await client.job(id), { module });
      if (json) return printWithTasks(client, job);
      const tasks = await mostRelevantTasks(client, job, all ? job.total : SHOWN_TASKS);
      print(...overviewLines(job), '');
      for (const line of taskTable(tasks)) print(line);
      if (tasks.length < job.total)
        print(`and ${pluralize(job.total - tasks.length, 'more task')}; see --all`);
      const warning = earlyWarning(job);
      if (warning) note(warning);
    });

  program
    .siteCommand('jobs')
    .description('List the latest jobs, newest first. Those of `intertie sbatch` have a table of their own.')
    .examples('jobs', 'jobs --state failed --limit 500 --json', 'jobs --slurm --json')
    .option('--limit <count>', 'the most jobs to list', wholeNumber(1, 10_000), 50)
    .option('--from <id>', 'start at this job instead of the newest', wholeNumber(0, 10 ** 12 - 1))
    .addOption(new Option('--state <state>', 'list only jobs in this state').choices(JOB_STATES))
    .option('--user <name>', "list only this user's jobs (for administrators, who see everyone's)")
    .addOption(
      new Option(
        '--slurm',
        'list only the jobs of `intertie sbatch`, which --json otherwise leaves out',
      ).conflicts(['from', 'state']),
    )
    .jsonOption()
    .gatewayAction(async (client, { limit, from, state, user, slurm, json }) => {
      if (slurm) {
        const slurmJobs = await client.slurmJobs({ limit, user });
        if (json) return printJson(slurmJobs);
        return slurmJobs.length > 0
          ? print(...slurmJobTable(slurmJobs))
          : note('No Slurm job has been reported.');
      }
      const jobs = await client.jobs(limit, { from, state, user });
      if (json) return printJson(jobs);
      const isFiltered = (from ?? state ?? user) !== undefined;
      const slurmJobs =
        (from ?? state) === undefined ? await client.slurmJobs({ limit, user }).catch(noneIfUnknown) : [];
      const tables = [jobTable(jobs), slurmJobTable(slurmJobs)].filter((lines) => lines.length > 0);
      if (tables.length > 0) print(...tables.flatMap((lines) => ['', ...lines]).slice(1));
      else note(isFiltered ? 'No job matches.' : 'You have submitted no job here yet.');
    });

  program
    .siteCommand('explain [id]')
    .description('Show why a task went where it did, or why it waits.')
    .examples('explain 12 --task 3', 'explain 12 --module fit', 'explain --slurm 4711')
    .addOption(
      new Option('--slurm <id>', 'say whether this job of `intertie sbatch` travelled, or else why not')
        .argParser(slurmJobId)
        .conflicts(['module', 'task']),
    )
    .option('--user <name>', 'with --slurm: whose job it is, if several users have reported that id')
    .option(...MODULE_OPTION)
    .option(
      '--task <index>',
      'the task to explain (default: one that failed, or else an unfinished one, or else the first)',
      taskIndex,
    )
    .jsonOption()
    .action(async (id: string | undefined, { slurm, user, module, task, json }, command) => {
      if (user && !slurm) throw new UsageError('--user goes only with --slurm. Leave it out.');
      if (slurm && id === undefined) return (await import('./explain-slurm.ts')).explainSlurm(slurm, command);
      if (slurm || id === undefined)
        throw new UsageError("Give either a job's id, or --slurm with a Slurm job's.");
      const client = await connect(command);
      const whole = await client.job(id);
      const job = selectModule(whole, { module, task });
      const [relevant] = task === undefined ? await mostRelevantTasks(client, job, 1) : [];
      const part = jobsWithTasks(job).find(({ name }) => name === relevant?.module) ?? job;
      const explanation = await client.explain(part.id, task ?? relevant?.index);
      const { siteChoice } = whole;
      if (json) return printJson({ ...explanation, siteChoice });
      if (task === undefined && job.total > 1) print(...summaryLines(job), '');
      if (siteChoice) print(...siteChoiceLines(siteChoice), '');
      print(...explanationLines(explanation));
    });

  program
    .siteCommand('cancel <id>')
    .description('End a job wherever it runs. What has already finished can still be fetched.')
    .examples('cancel 12')
    .jsonOption()
    .gatewayAction(async (client, id: string, { json }) => {
      await client.cancel(id);
      const job = await client.job(id, CANCEL_WAIT_MS);
      if (json) printJson(job);
      else print(...summaryLines(job));
    });
}

/** An older gateway has no route for Slurm jobs. */
function noneIfUnknown(error: unknown): [] {
  if (error instanceof ApiError && error.status === NOT_FOUND) return [];
  throw error;
}
