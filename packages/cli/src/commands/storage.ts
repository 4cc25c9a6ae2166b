import type { QuotaInfo } from '@intertie/api';
import { formatSize } from '@intertie/common';
import { connect } from '../gateway/connection.ts';
import { UsageError } from '../process/errors.ts';
import { note, pluralize, print, printJson, table } from '../terminal/print.ts';
import type { CliCommand } from './command.ts';

export function addStorageCommands(program: CliCommand): void {
  program
    .siteCommand('remove [ids...]')
    .description(
      'Remove finished jobs from the gateway. Their outputs, logs and inputs go too, so fetch what you need first.',
    )
    .examples('remove 17 18', 'remove --uploads')
    .option('--uploads', "remove your uploads that no job uses; for an administrator, also removed users'")
    .jsonOption()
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

  program
    .siteCommand('quota')
    .description("Show your storage at the gateway, and your quota. An administrator sees everyone's.")
    .examples('quota')
    .jsonOption()
    .gatewayAction(async (client, { json }) => {
      const quotas = await client.quotas();
      if (json) printJson(quotas);
      else
        print(
          ...table(['USER', 'INPUTS', 'TREES', 'RESULTS', 'TOTAL', 'QUOTA', 'FREE'], quotas.map(rowOf), 1),
        );
    });
}

function rowOf({ user, inputBytes, treeBytes = 0, resultBytes, quotaBytes }: QuotaInfo): (string | null)[] {
  const totalBytes = inputBytes + resultBytes;
  const used = [user, ...[inputBytes - treeBytes, treeBytes, resultBytes, totalBytes].map(formatSize)];
  if (quotaBytes === null) return [...used, 'unlimited', null];
  const free = formatSize(Math.abs(quotaBytes - totalBytes));
  return [...used, formatSize(quotaBytes), totalBytes > quotaBytes ? `${free} over` : free];
}
