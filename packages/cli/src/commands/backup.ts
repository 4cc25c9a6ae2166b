import { existsSync, lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { daemonPid, formatSize, UserError } from '@intertie/common';
import type { BackupContents, Restored } from '@intertie/daemon';
import type { Command } from 'commander';
import { defineCommand, JSON_OPTION } from '../arguments/define.ts';
import { connect, givenDir, siteDirOf } from '../gateway/connection.ts';
import { SIGNAL_EXIT_CODES } from '../process/exit-codes.ts';
import { note, pluralize, print, printJson } from '../terminal/print.ts';
import { countsText } from '../views/suspension.ts';

export function addBackupCommands(program: Command): void {
  defineCommand(
    program,
    'backup <file>',
    "Save a site, running or stopped, in one file. It holds the site's key, so keep it secret.",
    ['backup physics.tar', 'backup physics.tar --no-files --force'],
  )
    .option('--no-files', "leave out the users' inputs and results")
    .option('--force', 'replace the file if it exists, once the new one is complete')
    .option(...JSON_OPTION)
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
      show(`Saved ${file}`, contents, json);
    });

  defineCommand(
    program,
    'restore <file>',
    'Make a site from a backup, in a new directory. The site that was backed up must never run again.',
    ['restore physics.tar --dir ~/gateway', 'restore physics.tar --check'],
  )
    .option('--check', 'only read the backup, and say whether it is sound')
    .option('--revoke-tokens', "revoke every user's token, where it would be only suspended")
    .option(...JSON_OPTION)
    .action(async (file: string, { check, revokeTokens = false, json }, command) => {
      const { checkBackup, restoreSite } = await import('@intertie/daemon');
      if (check) return show(`${file} is sound`, await checkBackup(file), json);
      const dir = siteDirOf(command);
      const restored = await restoreSite(file, dir, revokeTokens);
      if (json) printJson(restored);
      else
        print(
          `Restored the site ${restored.name} as of ${restored.madeAt}. Start it with: intertie daemon --dir ${dir}`,
        );
      note(...consequences(restored, revokeTokens, dir));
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

function show(opening: string, contents: BackupContents, json: boolean): void {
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

function consequences(restored: Restored, revokedTokens: boolean, dir: string): string[] {
  const counts: [number, string][] = [
    [restored.resumedJobs, 'Open jobs that go on'],
    [restored.cancelledJobs, 'Open jobs cancelled, as interactive or without the files that they need'],
    [restored.lostTasks, 'Tasks under --at-most-once that may have run since, and are lost'],
    [restored.voidInvitations, 'Invitations that are void, as they may have been used since'],
    [restored.damagedFiles, 'Files left out, as they were damaged before the backup'],
  ];
  const { users, partners, workers } = restored.suspended;
  const suspended = countsText(users, partners, workers);
  return [
    ...counts.flatMap(([count, what]) => (count > 0 ? `${what}: ${count.toLocaleString('en-US')}.` : [])),
    'The site has a new admin.token and a new metrics.token. Replace any copies of the old ones.',
    ...(revokedTokens
      ? [
          'Every token is revoked. Issue new ones with `intertie users add`: `intertie users list` shows who has none.',
        ]
      : []),
    ...(suspended
      ? [
          `Suspended, as they may have been revoked since: ${suspended}.`,
          `Once the site runs, list them and let them back in with: intertie confirm --dir ${dir}`,
        ]
      : []),
    ...(restored.drain
      ? [
          `The site was being drained, so it starts no ${restored.drain === 'all' ? 'tasks' : 'guests'} until \`intertie resume\`.`,
        ]
      : []),
    ...(restored.configProblem
      ? ['Mend its intertie.toml before you start it:', restored.configProblem]
      : []),
  ];
}
