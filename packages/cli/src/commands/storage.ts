import type { QuotaInfo } from '@intertie/api';
import { formatSize } from '@intertie/common';
import type { Command } from 'commander';
import { defineCommand, JSON_OPTION } from '../arguments/define.ts';
import { connect } from '../gateway/connection.ts';
import { UsageError } from '../process/errors.ts';
import { note, pluralize, print, printJson, table } from '../terminal/print.ts';

export function addStorageCommands(program: Command): void {
  defineCommand(
    program,
    'remove [ids...]',
    'Remove finished jobs from the gateway. Their outputs, logs and inputs go too, so fetch what you need first.',
    ['remove 17 18', 'remove --uploads'],
  )
    .option('--uploads', "remove your uploads that became no job, and as an administrator removed users' too")
    .option(...JSON_OPTION)
    .action(async (jobs: string[], { uploads, json }, command) => {
      if (jobs.length === 0 && !uploads) throw new UsageError('Name the jobs to remove, or give --uploads.');
      const removal = await (await connect(command)).remove({ jobs, uploads });
      const { removed, refused, swept } = removal;
      const gone = [
        ...(removed.length > 0 ? [pluralize(removed.length, 'job')] : []),
        ...(uploads ? ['the uploads that no job names'] : []),
      ];
      if (json) printJson(removal);
      else if (gone.length > 0) print(`Removed ${gone.join(' and ')}.`);
      if (!swept)
        note(
          'The gateway is deleting the files in the background. `intertie quota` shows when they have gone.',
        );
      note(...refused.map(({ reason }) => `intertie: ${reason}`));
      if (refused.length > 0) process.exitCode = 1;
    });

  defineCommand(
    program,
    'quota',
    "Show how much you keep at the gateway, and may. An administrator sees everyone's.",
    ['quota'],
  )
    .option(...JSON_OPTION)
    .action(async ({ json }, command) => {
      const quotas = await (await connect(command)).quotas();
      if (json) printJson(quotas);
      else print(...table(['USER', 'INPUTS', 'RESULTS', 'TOTAL', 'QUOTA', 'FREE'], quotas.map(rowOf), 1));
    });
}

function rowOf({ user, inputBytes, resultBytes, quotaBytes }: QuotaInfo): (string | null)[] {
  const totalBytes = inputBytes + resultBytes;
  const used = [user, ...[inputBytes, resultBytes, totalBytes].map(formatSize)];
  if (quotaBytes === null) return [...used, 'unlimited', null];
  const free = formatSize(Math.abs(quotaBytes - totalBytes));
  return [...used, formatSize(quotaBytes), totalBytes > quotaBytes ? `${free} over` : free];
}
