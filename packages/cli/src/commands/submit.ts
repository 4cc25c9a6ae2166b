import type { Client, SubmittedInfo } from '@intertie/api';
import type { Command } from 'commander';
import { define, JSON_OPTION } from '../arguments/define.ts';
import { type JobOptions, withJobOptions, withLimitOptions } from '../arguments/job-options.ts';
import { checkJob } from '../check/check.ts';
import { reportLines } from '../check/report.ts';
import { connect, isGatewayNamed } from '../gateway/connection.ts';
import { exactlyOnce } from '../gateway/retries.ts';
import { isJobFile } from '../job/modular-plan.ts';
import type { Invocation } from '../job/plan.ts';
import { attend } from '../monitor/foreground.ts';
import { checkModularJob, estimateModularJob, submitModularJob } from '../submit/modular.ts';
import { estimateJob, submitJob } from '../submit/single.ts';
import { note, print, printJson } from '../terminal/print.ts';
import { estimateLines } from '../views/estimate.ts';
import { modularCheckLines, modularEstimateLines } from '../views/modular.ts';
import { recipientsLine } from '../views/peer.ts';

const USAGE = '[options] (-- COMMAND... | SCRIPT [ARGS...] | JOB.toml)';

/** Commander drops the "--", so only the raw arguments tell a command from a script. */
function invocationOf(words: string[], { options }: Command): Invocation {
  const isCommand = process.argv.at(-words.length - 1) === '--';
  const stray =
    isCommand || isJobFile({ words, isCommand })
      ? undefined
      : words.find((word) => options.some(({ long }) => long === word));
  if (stray)
    note(`${stray} comes after the script, so it goes to the script. Intertie's own options go before it.`);
  return { words, isCommand };
}

function submitAny(client: Client, invocation: Invocation, options: JobOptions): Promise<SubmittedInfo> {
  return (isJobFile(invocation) ? submitModularJob : submitJob)(client, invocation, options);
}

function printSubmitted(job: SubmittedInfo, json: boolean): void {
  note(recipientsLine(job));
  if (json) printJson(job);
  else print(job.id);
}

async function check(
  invocation: Invocation,
  options: JobOptions & { json?: boolean },
  command: Command,
): Promise<void> {
  const verdict = await (isJobFile(invocation) ? checkModularJob : checkJob)(
    isGatewayNamed(command) ? await connect(command) : undefined,
    invocation,
    options,
  );
  note(...verdict.notices);
  if (options.json) printJson(verdict);
  else if (isJobFile(invocation)) print(...modularCheckLines(verdict));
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
      'submit --objective reliability pipeline.toml',
    ],
  );
  withJobOptions(submit.usage(USAGE).passThroughOptions())
    .option('--check', 'submit nothing: say what in the script will not travel, and which lines to add')
    .option(...JSON_OPTION)
    .action(async (words: string[], options, command) => {
      if (options.check) return check(invocationOf(words, command), options, command);
      printSubmitted(
        await submitAny(await connect(command), invocationOf(words, command), options),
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
      const job = await submitAny(client, { ...invocationOf(words, command), attended: true }, options);
      // In a script, stderr is the task's alone.
      if (process.stderr.isTTY) note(recipientsLine(job));
      process.exitCode = await attend(client, job, options.stdin);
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
      const [client, invocation] = [await connect(command), invocationOf(words, command)];
      const answer = await (isJobFile(invocation) ? estimateModularJob : estimateJob)(
        client,
        invocation,
        options,
      );
      if (options.json) printJson(answer);
      else print(...('modules' in answer ? modularEstimateLines(answer) : estimateLines(answer)));
    });

  const rerun = define(
    program,
    'rerun <id>',
    "Submit a job's failed, lost and cancelled tasks again, and any whose files are gone. They make a new job, whose id is printed.",
    ['rerun 12', 'rerun 12 --time 4h'],
  );
  withLimitOptions(rerun)
    .option(...JSON_OPTION)
    .action(async (id: string, { mem, time, json }, command) => {
      const [client, changes] = [await connect(command), { memoryBytes: mem, timeLimitMs: time }];
      // First, so that a gateway that is down is reported at once.
      await client.job(id);
      printSubmitted(await exactlyOnce((once) => client.rerun(id, changes, once)), json);
    });
}
