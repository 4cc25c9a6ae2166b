import type { Client, JobInfo, TaskInfo } from '@intertie/api';
import type { Command } from 'commander';
import { acrossRestarts, connect } from '../connection.ts';
import { CLOSED_PIPE_EXIT_CODE, describeError } from '../errors.ts';
import { download } from '../files/download.ts';
import { copyLog } from '../job/logs.ts';
import { type JobOptions, withJobOptions, withLimitOptions } from '../job/options.ts';
import type { Invocation } from '../job/plan.ts';
import { passStdin } from '../job/stdin.ts';
import { estimateJob, submitJob } from '../job/submit.ts';
import { watch } from '../job/watch.ts';
import { checkJob } from '../sbatch/check/check.ts';
import { reportLines } from '../sbatch/check/report.ts';
import { estimateLines } from '../terminal/estimate-text.ts';
import { summaryLines, withDetail } from '../terminal/job-text.ts';
import { note, print, printJson } from '../terminal/print.ts';
import { define, JSON_OPTION } from './define.ts';
import { reportConflicts } from './results.ts';

const USAGE = '[options] (-- COMMAND... | SCRIPT [ARGS...])';
const SIGNAL_EXIT_CODES = { SIGINT: 130, SIGTERM: 143 } as const;

function invocationOf(words: string[], { options }: Command): Invocation {
  const isCommand = process.argv.at(-words.length - 1) === '--';
  const stray = isCommand ? undefined : words.find((word) => options.some(({ long }) => long === word));
  if (stray)
    note(`${stray} comes after the script, so it goes to the script. Intertie's own options go before it.`);
  return { words, isCommand };
}

function printSubmitted(job: JobInfo, json: boolean): void {
  if (json) printJson(job);
  else print(job.id);
}

async function check(
  invocation: Invocation,
  options: JobOptions & { json?: boolean },
  command: Command,
): Promise<void> {
  const isGatewayNamed =
    command.optsWithGlobals().dir || process.env.INTERTIE_DIR || process.env.INTERTIE_URL;
  const verdict = await checkJob(isGatewayNamed ? await connect(command) : undefined, invocation, options);
  note(...verdict.notices);
  if (options.json) printJson(verdict);
  else print(...reportLines(invocation.words[0] ?? '', verdict));
  process.exitCode = verdict.travels ? 0 : 1;
}

export function addSubmitCommands(program: Command): void {
  const submit = define(
    program,
    'submit [words...]',
    'Submit a job, and print its id. The gateway decides where each task runs.',
    [
      "submit --array 1-100 --in model.py --out 'fit-{index}.csv' -- python3 model.py {index}",
      'submit --each \'reads/*.fq\' --in ref.fa --needs bwa -- sh -c \'bwa mem ref.fa "$1" > "$1.sam"\' sh {}',
      'submit --time 2h --mem 8G analyse.sh sample-7',
      'submit --check align.sbatch',
    ],
  );
  withJobOptions(submit.usage(USAGE).passThroughOptions())
    .option('--check', 'submit nothing: say what in the script will not travel, and which lines to add')
    .option(...JSON_OPTION)
    .action(async (words: string[], options, command) => {
      if (options.check) return check(invocationOf(words, command), options, command);
      printSubmitted(
        await submitJob(await connect(command), invocationOf(words, command), options),
        options.json,
      );
    });

  const run = define(
    program,
    'run [words...]',
    "Submit, show the output, and bring the files back. It exits with the task's code, and Ctrl-C cancels the job.",
    ["run --in data.csv -- sh -c 'sort data.csv > sorted.csv'", 'run --sites b -- uname -a'],
  );
  withJobOptions(run.usage(USAGE).passThroughOptions())
    .option('-n, --no-stdin', 'leave stdin unread, as inside a `while read` loop')
    .action(async (words: string[], options, command) => {
      const client = await connect(command);
      const job = await submitJob(client, { ...invocationOf(words, command), attended: true }, options);
      process.exitCode = await attend(client, job, options);
    });

  const estimate = define(
    program,
    'estimate [words...]',
    "Say when a job would end, at each site and overall. It takes submit's options, and submits nothing.",
    [
      'estimate --array 1-500 --deadline 8h --in model.py -- python3 model.py {index}',
      'estimate align.sbatch',
    ],
  );
  withJobOptions(estimate.usage(USAGE).passThroughOptions())
    .option(...JSON_OPTION)
    .action(async (words: string[], options, command) => {
      const answer = await estimateJob(await connect(command), invocationOf(words, command), options);
      if (options.json) printJson(answer);
      else print(...estimateLines(answer));
    });

  const rerun = define(
    program,
    'rerun <id>',
    "Submit a job's failed, lost and cancelled tasks again. They make a new job, whose id is printed.",
    ['rerun 12', 'rerun 12 --time 4h'],
  );
  withLimitOptions(rerun)
    .option(...JSON_OPTION)
    .action(async (id: string, { mem, time, json }, command) => {
      printSubmitted(await (await connect(command)).rerun(id, { memoryBytes: mem, timeLimitMs: time }), json);
    });
}

/** Shows the tasks' output in the order of their indices, fetches their files, and returns the exit code. */
async function attend(
  client: Client,
  { id, total }: JobInfo,
  { stdin: readsStdin, verify }: JobOptions & { stdin: boolean },
): Promise<number> {
  const abandon = async (exitCode: number): Promise<void> => {
    const cancelled = await client.cancel(id).then(
      () => true,
      () => false,
    );
    note(
      cancelled ? `Job ${id} is cancelled.` : `Job ${id} could not be cancelled. Try: intertie cancel ${id}`,
    );
    process.exit(exitCode);
  };
  for (const [signal, code] of Object.entries(SIGNAL_EXIT_CODES)) process.once(signal, () => abandon(code));
  // As in `intertie run ... | head`, where a command run here would end too.
  process.stdout.removeAllListeners('error').on('error', () => abandon(CLOSED_PIPE_EXIT_CODE));

  const stdin =
    total === 1 && verify === undefined
      ? passStdin(client, id, readsStdin, (error) => {
          // A task must not take half of its input for the whole.
          note(`stdin could not be passed on. ${describeError(error)}`);
          void abandon(1);
        })
      : undefined;

  // Until the sites agree, no attempt's output is the task's.
  if (verify !== undefined) await watch(client, id);
  for await (const page of client.tasks(id)) {
    for (const { index } of page) {
      await Promise.all(
        (['stdout', 'stderr'] as const).map((stream) =>
          copyLog(client, { id, index, stream }, process[stream], true),
        ),
      );
    }
  }

  stdin?.stop();
  const job = await watch(client, id);
  const { conflicts, passedOver } = await acrossRestarts(() =>
    download(client, id, { to: '.', failed: true, careful: true }),
  );
  reportConflicts(id, conflicts);
  if (passedOver > 0)
    note(`Files of failed tasks did not replace yours. To get them: intertie fetch ${id} --failed`);
  const remark =
    job.total === 1 && job.state === 'succeeded' && (await client.tasks(id).next()).value?.[0]?.detail;
  if (remark) note(`Job ${id}: ${remark}`);
  const failure = job.state === 'succeeded' ? undefined : await firstFailure(client, id);
  if (!failure) return conflicts.length > 0 ? 1 : 0;
  const { index, site, cause, detail, exitCode } = failure;
  if (job.total > 1) note(...summaryLines(job));
  else {
    const { advice } = await client.explain(id, index);
    note(
      `Job ${id} ended as ${withDetail(cause ?? job.state, detail)}${site ? ` at ${site}` : ''}. ${advice}`,
    );
  }
  return exitCode || 1;
}

async function firstFailure(client: Client, id: string): Promise<TaskInfo | undefined> {
  for await (const page of client.tasks(id)) {
    const failure = page.find(({ state }) => state !== 'succeeded');
    if (failure) return failure;
  }
  return undefined;
}
