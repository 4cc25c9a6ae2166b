import type { Finding } from '@intertie/execution';
import { duration } from '../arguments/values.ts';
import { runChecks } from '../doctor/run-checks.ts';
import { print, printJson } from '../terminal/print.ts';
import type { CliCommand } from './command.ts';

const DEFAULT_TIMEOUT_MS = 120_000;

export function addDoctorCommand(program: CliCommand): void {
  program
    .siteCommand('doctor')
    .description(
      'Check this site with real test jobs, and say how to mend what is wrong. It exits with 1 if a check failed.',
    )
    .examples('doctor', 'doctor --timeout 20m')
    .option('--timeout <duration>', 'how long each test job may wait and run (default: 2m)', duration)
    .jsonOption()
    .gatewayAction(async (client, { timeout = DEFAULT_TIMEOUT_MS, json }) => {
      const findings: Finding[] = [];
      for await (const finding of runChecks(client, timeout)) {
        const { verdict, check, text, cure } = finding;
        findings.push(finding);
        if (!json)
          print(`${verdict.padEnd(7)}  ${check}: ${text}`, ...(cure ? [`${''.padEnd(7)}  ${cure}`] : []));
      }
      if (json) printJson(findings);
      process.exitCode = Number(findings.some(({ verdict }) => verdict === 'failed'));
    });
}
