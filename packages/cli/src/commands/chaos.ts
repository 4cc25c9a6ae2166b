import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatDuration, UserError } from '@intertie/common';
import {
  type ChaosOptions,
  type ChaosReport,
  MAX_TESTNET_SITES,
  PLANTS,
  smallDiskProblem,
  WITH_OWN_MOUNTS,
} from '@intertie/sim-harness';
import { Option } from 'commander';
import { wholeNumber } from '../arguments/values.ts';
import { interruptSignal, STOP_SIGNALS } from '../process/interruption.ts';
import { INTERTIE } from '../process/own-programs.ts';
import { note, pluralize, print, printJson } from '../terminal/print.ts';
import { givenTestnetDir, siteMaker } from '../testnet/open.ts';
import type { CliCommand } from './command.ts';

const SHOWN_VIOLATIONS = 20;
/** The command reruns itself in a mount namespace. The inner run knows that by finding its parent's pid here. */
const MOUNTS_VARIABLE = 'INTERTIE_CHAOS_PARENT';

export function addChaosCommand(parent: CliCommand): void {
  parent
    .command('chaos')
    .description("Check a new testnet's guarantees under seeded faults. It exits with 1 if one is broken.")
    .examples('testnet chaos', 'testnet chaos --seed 7 --sites 5 --tasks 10000 --faults 120')
    .option(
      '--dir <dir>',
      'keep the sites and the history here (default: only after a failure, in a temporary directory)',
    )
    .option('--seed <number>', 'the random seed for the jobs and faults', wholeNumber(0, 2 ** 32), 1)
    .option('--sites <count>', 'the number of sites', wholeNumber(2, MAX_TESTNET_SITES), 3)
    .option('--tasks <count>', 'the total number of tasks', wholeNumber(1, 100_000), 300)
    .option('--faults <count>', 'the total number of faults', wholeNumber(0, 10_000), 18)
    .addOption(new Option('--plant <fault>', 'add a fault that must make the run fail').choices(PLANTS))
    .jsonOption()
    .action(async ({ json, ...options }, command) => {
      const givenDir = givenTestnetDir(command) || undefined;
      if (givenDir !== undefined && existsSync(givenDir) && readdirSync(givenDir).length > 0)
        throw new UserError(
          `${givenDir} is not empty, and a chaos run makes its own testnet. Choose another --dir.`,
        );
      const canMount = process.env[MOUNTS_VARIABLE] === String(process.ppid);
      if (!canMount) {
        const problem = await smallDiskProblem();
        if (!problem) return repeatWithOwnMounts();
        note(`Full disks are skipped, since ${problem}.`);
      }
      const signal = interruptSignal();
      const dir = givenDir ?? (await mkdtemp(join(tmpdir(), 'intertie-chaos-')));
      let keep = givenDir !== undefined;
      let report: ChaosReport;
      try {
        const { runChaos } = await import('@intertie/sim-harness');
        report = await runChaos(
          { ...options, dir, keep, canMount, signal, onStep: stepPrinter(options.faults) },
          { intertie: INTERTIE, initSite: await siteMaker() },
        );
        keep ||= report.violations.length > 0;
      } finally {
        if (!keep) await rm(dir, { recursive: true, force: true, maxRetries: 5 });
      }
      process.exitCode = Number(report.violations.length > 0);
      if (json) printJson(report);
      else print(...reportLines(report));
      if (keep) note(`The sites, their logs and history.jsonl are in ${dir}.`);
    });
}

async function repeatWithOwnMounts(): Promise<void> {
  const [program, ...words] = WITH_OWN_MOUNTS;
  const child = spawn(program, [...words, ...process.argv], {
    stdio: 'inherit',
    env: { ...process.env, [MOUNTS_VARIABLE]: String(process.pid) },
  });
  for (const name of STOP_SIGNALS) process.on(name, () => child.kill(name));
  const [code] = await once(child, 'exit');
  process.exitCode = code ?? 1;
}

function stepPrinter(faults: number): ChaosOptions['onStep'] {
  let count = 0;
  return (step) => {
    if (step.kind === 'fault') note(`Fault ${++count} of ${faults}: ${step.fault} at ${step.site}`);
  };
}

function reportLines(report: ChaosReport): string[] {
  const { seed, sites, tasks, jobs, tookMs, runs, violations } = report;
  const listed = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .map(([what, count]) => `${count} ${what}`)
      .join(', ') || 'none';
  const unshown = violations.length - SHOWN_VIOLATIONS;
  return [
    `Seed ${seed}: ${pluralize(tasks, 'task')} in ${pluralize(jobs, 'job')} at ${sites} sites took ${formatDuration(tookMs)}.`,
    `Faults:  ${listed(report.struck)}; ${report.faultsUnderLoad} struck while tasks were open`,
    `Tasks:   ${listed(report.endings)}`,
    `Runs:    ${runs.started}, of which ${runs.asGuests} as guests and ${runs.repeats} repeats`,
    `Outputs: ${report.outputsRead} downloaded and checked`,
    violations.length === 0
      ? 'Every promise was kept, and no process is left.'
      : 'These promises were broken:',
    ...violations.slice(0, SHOWN_VIOLATIONS).map((violation) => `  ${violation}`),
    ...(unshown > 0 ? [`  and ${unshown} more, which --json lists`] : []),
  ];
}
