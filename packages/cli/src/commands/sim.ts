import { comparisonTables, PARTS, POLICIES, type Policy, runTables, type Table } from '@intertie/sim-harness';
import { InvalidArgumentError, Option } from 'commander';
import { uniq } from 'es-toolkit';
import { names, share, wholeNumber } from '../arguments/values.ts';
import { inWorker } from '../sim/in-worker.ts';
import { note, pluralize, print, printJson, table } from '../terminal/print.ts';
import type { CliCommand } from './command.ts';

const seedNumber = wholeNumber(0, 2 ** 32);
const POLICY_HELP = `\nPolicies:${table(['', ''], Object.entries(POLICIES)).join('\n  ')}`;

function policy(text: string): Policy {
  if (Object.hasOwn(POLICIES, text)) return text as Policy;
  throw new InvalidArgumentError(`Choose from: ${Object.keys(POLICIES).join(', ')}.`);
}

function printTables(tables: Table[]): void {
  print(...tables.flatMap(({ title, header, rows }) => ['', title, ...table(header, rows, 1)]).slice(1));
}

export function addSimCommands(program: CliCommand): void {
  const parent = program
    .command('sim')
    .description("Replay job logs through the gateways' own code, in virtual time");

  parent
    .command('run <scenario>')
    .description('Replay a scenario under one policy. It is measured against every site running alone.')
    .examples(
      'sim run examples/three-labs.toml',
      'sim run ours.toml --policy central --seed 2 --attempts-csv attempts.csv',
    )
    .option('--policy <name>', 'the policy by which sites share jobs', policy, 'intertie' as Policy)
    .option('--seed <number>', 'the random seed; the same seed gives the same run', seedNumber, 1)
    .option('--forwardable <share>', 'the share of users who take part (default: as each site says)', share)
    .addOption(new Option('--without <part>', "switch off a part of the gateways' placement").choices(PARTS))
    .option('--forecasts', 'score what `estimate` would have said of each job')
    .option('--attempts-csv <file>', 'write a CSV file with one row for each attempt')
    .jsonOption()
    .addHelpText('after', POLICY_HELP)
    .action(async (path: string, { json, ...options }) => {
      const report = await inWorker('run', { path, ...options });
      if (json) printJson(report);
      else printTables(runTables(report));
    });

  parent
    .command('compare <scenario>')
    .description(
      'Replay a scenario under every policy. It also shows the gain when 10%, 50% and all users take part.',
    )
    .examples(
      'sim compare examples/three-labs.toml --html report.html',
      'sim compare ours.toml --policies central,intertie',
    )
    .option('--policies <a,b>', 'compare only these policies', (text) => uniq(names(text).map(policy)))
    .option('--seed <number>', 'the random seed; the same seed gives the same runs', seedNumber, 1)
    .option('--html <file>', 'write a self-contained report, with plots')
    .jsonOption()
    .addHelpText('after', POLICY_HELP)
    .action(async (path: string, { json, ...options }) => {
      const comparison = await inWorker('compare', { path, ...options });
      if (json) printJson(comparison);
      else printTables(comparisonTables(comparison));
      if (options.html) note(`The report is in ${options.html}.`);
    });

  parent
    .command('predict <trace>')
    .description(
      "Predict each runtime in a log, as a gateway would at the job's submission. It prints how accurate that was.",
    )
    .examples('sim predict jobs.sacct --csv predictions.csv')
    .option('--csv <file>', "write a CSV file of each job's predicted runtime in seconds")
    .option('--columns <a,b>', "the columns of sacct's output, if it has no header row", names)
    .jsonOption()
    .action(async (path: string, { json, ...options }) => {
      const report = await inWorker('predict', { path, ...options });
      const { jobs, accuracy, requestAccuracy } = report;
      if (json) return printJson(report);
      const requests =
        requestAccuracy === null ? '' : `, and that of the users' own requests ${requestAccuracy.toFixed(3)}`;
      print(`Over ${pluralize(jobs, 'job')}, the mean accuracy was ${accuracy.toFixed(3)}${requests}.`);
    });

  parent
    .command('faults')
    .description(
      'Check the guarantees of small federations under seeded faults. If one is broken, it prints the seed and exits with 1.',
    )
    .examples('sim faults --seeds 10000', 'sim faults --seed 4711 --seeds 1')
    .option('--seeds <count>', 'how many seeds to try', wholeNumber(1, 100_000_000), 300)
    .option('--seed <first>', 'the first seed to try', seedNumber, 1)
    .jsonOption()
    .action(async ({ json, ...options }) => {
      const report = await inWorker('faults', options);
      const { seeds, firstSeed, failures, covered } = report;
      if (failures.length > 0) process.exitCode = 1;
      if (json) return printJson(report);
      for (const { seed, violations } of failures) {
        print(`Seed ${seed} failed. Repeat it with: intertie sim faults --seed ${seed} --seeds 1`);
        print(...violations.flatMap((violation) => violation.split('\n')).map((line) => `  ${line}`));
      }
      const coverage = Object.entries(covered)
        .sort()
        .map(([what, count]) => `${what} ${count}`);
      print(
        `${pluralize(seeds, 'seed')} from ${firstSeed}: ${seeds - failures.length} passed, ${failures.length} failed.`,
        `They covered: ${coverage.join(', ')}.`,
      );
    });
}
