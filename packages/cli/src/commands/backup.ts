import { existsSync, lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { daemonPid, formatSize, UserError } from '@intertie/common';
import type { BackupContents } from '@intertie/daemon';
import { Option } from 'commander';
import { connect, givenDir, siteDirOf } from '../gateway/connection.ts';
import { SIGNAL_EXIT_CODES } from '../process/exit-codes.ts';
import { note, pluralize, print, printJson } from '../terminal/print.ts';
import { restoreNotes } from '../views/restore.ts';
import { suspendedCountsText, suspendedLines } from '../views/suspension.ts';
import type { CliCommand } from './command.ts';

const CONFIRM_STEPS = [
  'The records of this site are older than its last run, so any of these may have been revoked since.',
  'Revoke those again with `intertie users remove`, `users role`, `users add --replace`, `peers remove` or `workers --remove`,',
  'and check the rules in intertie.toml. Then let the rest back in with `intertie confirm --all`.',
];

export function addBackupCommands(program: CliCommand): void {
  program
    .siteCommand('backup <file>')
    .description("Save a site, running or stopped, in one file. It holds the site's key, so keep it secret.")
    .examples('backup physics.tar', 'backup physics.tar --no-files --force')
    .option('--no-files', "leave out the users' inputs and results")
    .option('--force', 'replace the file if it exists, once the new one is complete')
    .jsonOption()
    .action(async (file: string, { files, force, json }, command) => {
      checkTarget(file, force);
      // Exiting runs the handlers that remove the partial file. The default action of a signal would not.
      for (const [signal, code] of Object.entries(SIGNAL_EXIT_CODES))
        process.once(signal, () => process.exit(code));
      const dir = givenDir(command);
      const { backUpStoppedSite, saveBackup } = await import('@intertie/daemon');
      const contents = await (dir !== undefined && daemonPid(dir) === undefined
        ? backUpStoppedSite(dir, file, files)
        : saveBackup(file, async () => (await connect(command)).backup(files)));
      printContents(`Saved ${file}`, contents, json);
    });

  program
    .siteCommand('restore <file>')
    .description(
      'Make a site from a backup, in a new directory. The site that was backed up must never run again.',
    )
    .examples('restore physics.tar --dir ~/gateway', 'restore physics.tar --check')
    .option('--check', 'only read the backup, and say whether it is sound')
    .option('--revoke-tokens', "revoke every user's token instead of suspending it")
    .jsonOption()
    .action(async (file: string, { check, revokeTokens = false, json }, command) => {
      const { checkBackup, restoreSite } = await import('@intertie/daemon');
      if (check) return printContents(`${file} is sound`, await checkBackup(file), json);
      const dir = siteDirOf(command);
      const restored = await restoreSite(file, dir, revokeTokens);
      const { name, madeAt } = restored;
      if (json) printJson(restored);
      else print(`Restored the site ${name} as of ${madeAt}. Start it with: intertie daemon --dir ${dir}`);
      note(...restoreNotes(restored, revokeTokens, dir));
    });

  program
    .siteCommand('confirm')
    .description(
      'List the users, partners and workers that a restore or a roll-back has suspended, or let them back in.',
    )
    .examples('confirm', 'confirm --all', 'confirm --users ada bob --partners chemistry')
    .option('--users <names...>', 'let these users back in, with the tokens and roles that they had')
    .option('--partners <names...>', 'work with these partners again')
    .option('--workers <names...>', 'give these workers tasks again')
    .addOption(new Option('--all', 'let everyone back in').conflicts(['users', 'partners', 'workers']))
    .jsonOption()
    .gatewayAction(async (client, { all, users, partners, workers, json }) => {
      const confirms = Boolean(all ?? users ?? partners ?? workers);
      const found = await (confirms ? client.confirm({ all, users, partners, workers }) : client.suspended());
      if (json) printJson(found);
      else if (!suspendedCountsText(found)) note('Nobody is suspended.');
      else if (confirms) print(`Confirmed ${suspendedCountsText(found)}.`);
      else {
        print(...suspendedLines(found));
        note(...CONFIRM_STEPS);
      }
    });
}

function checkTarget(file: string, force: boolean): void {
  if (!existsSync(dirname(file)))
    throw new UserError(`There is no directory ${dirname(file)}. Make it, or name another file.`);
  const existing = lstatSync(file, { throwIfNoEntry: false });
  if (existing && !existing.isFile())
    throw new UserError(`${file} is not a regular file. Name one, such as site.tar.`);
  if (existing && !force)
    throw new UserError(`${file} exists. Name another file, or replace it with --force.`);
}

function printContents(opening: string, contents: BackupContents, json: boolean): void {
  const { madeAt, hasFiles, files, fileBytes, configProblem } = contents;
  const held = hasFiles
    ? `with ${pluralize(files, 'file')} (${formatSize(fileBytes)})`
    : "without its users' files";
  if (json) printJson({ madeAt, hasFiles, files, fileBytes, configProblem });
  else print(`${opening}: the site as of ${madeAt}, ${held}.`);
  if (configProblem)
    note(
      'Its intertie.toml is not valid. It can be restored, but the site starts only once that is mended:',
      configProblem,
    );
}
