import type { WorkerInfo } from '@intertie/api';
import { formatDuration, formatSize } from '@intertie/common';
import { firstProblem, LIMITS, nameSchema } from '@intertie/protocol';
import { InvalidArgumentError } from 'commander';
import { parseHours } from '../arguments/hours.ts';
import { size, wholeNumber } from '../arguments/values.ts';
import { RUNNER_PATH } from '../process/own-programs.ts';
import { note, print, printJson, recordTable } from '../terminal/print.ts';
import type { CliCommand } from './command.ts';

function maxLoad(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number of CPUs above zero, such as 0.5.');
}

function workerName(text: string): string {
  const { error } = nameSchema.safeParse(text);
  if (error) throw new InvalidArgumentError(`A name ${firstProblem(error)}.`);
  return text;
}

function stateOf({ suspended, connected, paused, leftOut }: WorkerInfo): string {
  if (suspended) return 'suspended, until `intertie confirm`';
  if (!connected) return 'away';
  if (paused) return `paused: ${paused}`;
  if (!leftOut) return 'ready';
  const { forMs, failures, cause } = leftOut;
  return `left out for ${formatDuration(Math.ceil(forMs / 1000) * 1000)}: ${failures} tasks in a row failed there, the last as ${cause}`;
}

export function addPoolCommands(program: CliCommand): void {
  program
    .command('worker')
    .description(
      "Lend this machine to a site's pool, in the foreground. It only dials out, and its tasks end when it does.",
    )
    .examples(
      'worker --dir ~/worker --join intertie1CjQx...',
      "worker --dir ~/worker --hours 'Mon-Fri 19:00-07:00' --hours Sat,Sun --max-load 0.5",
    )
    .requiredOption('--dir <dir>', "the worker's own directory, for its key, its cache and its tasks")
    .option('--join <token>', 'the token from `intertie invite --workers`, needed only the first time')
    .option('--name <name>', "the worker's name at the gateway (default: this machine's name)", workerName)
    .option('--cpus <count>', 'CPUs that tasks may use (default: all)', wholeNumber(1, LIMITS.cpus))
    .option('--mem <size>', "memory that tasks may claim (default: half of the machine's)", size)
    .option('--gpus <count>', 'GPUs that tasks may use (default: 0)', wholeNumber(0, LIMITS.gpus))
    .option('--cache <size>', 'disk space for inputs that later tasks may need again (default: 20G)', size)
    .option('--hours <when>', 'run tasks only in these hours, by the local clock (repeatable)', parseHours)
    .option('--max-load <cpus>', 'evict tasks while other programs keep more CPUs than this busy', maxLoad)
    .option('--no-sandbox', 'run tasks with all the rights of this account, if the site allows that')
    .action(async ({ join, mem, cache, hours = [], sandbox, ...unchanged }) => {
      const { runWorker } = await import('@intertie/daemon');
      await runWorker({
        ...unchanged,
        token: join,
        memoryBytes: mem,
        cacheBytes: cache,
        hours,
        sandboxed: sandbox,
        runnerPath: RUNNER_PATH,
      });
      process.exit(0);
    });

  program
    .siteCommand('workers')
    .description("List the machines of this site's pool.")
    .examples('workers', 'workers --remove lab-07')
    .option('--remove <name>', 'remove this worker permanently; its tasks are placed again')
    .jsonOption()
    .gatewayAction(async (client, { remove, json }) => {
      if (remove !== undefined) await client.removeWorker(remove);
      const workers = await client.workers();
      if (json) return printJson(workers);
      if (workers.length === 0) return note('This site has no workers. See `intertie invite --workers`.');
      const rows = workers.map((worker) => ({
        WORKER: worker.name,
        CPUS: worker.node?.cpus ?? null,
        MEMORY: worker.node && formatSize(worker.node.memoryBytes),
        TASKS: worker.tasks,
        TAGS: worker.tags.join() || null,
        RATING: worker.rating.toFixed(2),
        SPEED: worker.speed.toFixed(1),
        STATE: stateOf(worker),
      }));
      print(...recordTable(rows));
    });
}
