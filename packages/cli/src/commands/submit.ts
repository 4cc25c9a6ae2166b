import type { SubmittedInfo } from '@intertie/api';
import { jobOptionsOf, withJobOptions } from '../arguments/job-options.ts';
import { checkJob } from '../check/check.ts';
import { modularCheckLines, reportLines } from '../check/report.ts';
import { connect, givenDir, isGatewayNamed } from '../gateway/connection.ts';
import { submitExactlyOnce } from '../gateway/retries.ts';
import { isJobFile } from '../job/modular-plan.ts';
import type { Invocation } from '../job/plan.ts';
import { runInForeground } from '../monitor/foreground.ts';
import { estimateJob, submitJob } from '../submit/submit.ts';
import { note, print, printJson } from '../terminal/print.ts';
import { estimateLines } from '../views/estimate.ts';
import { modularEstimateLines } from '../views/modular.ts';
import { recipientsLine } from '../views/peer.ts';
import type { CliCommand } from './command.ts';

/** Adds a command that takes a job. Whatever follows the job's first word belongs to the job. */
function jobCommand(program: CliCommand, name: string): CliCommand {
  return withJobOptions(program.siteCommand(`${name} [words...]`))
    .usage('[options] (-- COMMAND... | SCRIPT [ARGS...] | JOB.toml)')
    .passThroughOptions();
}

/** Commander drops the "--", so only the raw arguments tell a command from a script. */
function invocationOf(command: CliCommand): Invocation {
  const words: string[] = command.processedArgs[0];
  const isCommand = process.argv.at(-words.length - 1) === '--';
  const invocation = { words, isCommand, options: jobOptionsOf(command) };
  const stray = words.find((word) => command.options.some(({ long }) => long === word));
  if (stray && !isCommand && !isJobFile(invocation))
    note(`${stray} comes after the script, so it goes to the script. Intertie's own options go before it.`);
  return invocation;
}

function printSubmitted(job: SubmittedInfo, json: boolean): void {
  note(recipientsLine(job));
  if (json) printJson(job);
  else print(job.id);
}

async function check(command: CliCommand, json: boolean): Promise<void> {
  const invocation = invocationOf(command);
  const verdict = await checkJob(
    isGatewayNamed(givenDir(command)) ? await connect(command) : undefined,
    invocation,
  );
  note(...verdict.notices);
  if (json) printJson(verdict);
  else if (isJobFile(invocation)) print(...modularCheckLines(verdict));
  else print(...reportLines(invocation.words[0] ?? '', verdict));
  process.exitCode = verdict.travels ? 0 : 1;
}

export function addSubmitCommands(program: CliCommand): void {
  jobCommand(program, 'submit')
    .description('Submit a job, and print its id. The gateway decides where each task runs.')
    .examples(
      "submit --array 1-100 --in model.py --out 'fit-{index}.csv' -- python3 model.py {index}",
      'submit --each \'reads/*.fq\' --in ref.fa --needs bwa -- sh -c \'bwa mem ref.fa "$1" > "$1.sam"\' sh {}',
      'submit --time 2h --mem 8G analyse.sh sample-7',
      'submit --check align.sbatch',
      'submit --objective reliability pipeline.toml',
    )
    .option('--check', 'instead of submitting, say what would fail at another site, and which lines to add')
    .jsonOption()
    .action(async (_words, options, command) => {
      if (options.check) await check(command, options.json);
      else printSubmitted(await submitJob(await connect(command), invocationOf(command)), options.json);
    });

  jobCommand(program, 'run')
    .description(
      "Submit a job, show its output, and bring its files back. It exits with the task's code, and Ctrl-C cancels the job.",
    )
    .examples("run --in data.csv -- sh -c 'sort data.csv > sorted.csv'", 'run --sites b -- uname -a')
    .option('-n, --no-stdin', 'leave stdin unread, as inside a `while read` loop')
    .gatewayAction(async (client, _words, options, command) => {
      const job = await submitJob(client, { ...invocationOf(command), inForeground: true });
      // When a script calls `run`, stderr must hold only the task's own output.
      if (process.stderr.isTTY) note(recipientsLine(job));
      process.exitCode = await runInForeground(client, job, options.stdin);
    });

  jobCommand(program, 'estimate')
    .description(
      "Say when a job would end, at each site and overall. It takes submit's options, and submits nothing.",
    )
    .examples(
      'estimate --array 1-500 --deadline 8h --in model.py -- python3 model.py {index}',
      'estimate align.sbatch',
    )
    .jsonOption()
    .gatewayAction(async (client, _words, options, command) => {
      const answer = await estimateJob(client, invocationOf(command));
      if (options.json) printJson(answer);
      else print(...('modules' in answer ? modularEstimateLines(answer) : estimateLines(answer)));
    });

  withJobOptions(program.siteCommand('rerun <id>'), ['memoryBytes', 'timeLimitMs'])
    .description(
      "Submit a job's failed, lost and cancelled tasks again, and any whose files are gone. They make a new job, whose id is printed.",
    )
    .examples('rerun 12', 'rerun 12 --time 4h')
    .jsonOption()
    .gatewayAction(async (client, id: string, { json }, command) => {
      const changes = jobOptionsOf(command);
      // This call is not retried, so a gateway that is down is reported at once.
      await client.job(id);
      printSubmitted(await submitExactlyOnce((once) => client.rerun(id, changes, once)), json);
    });
}
