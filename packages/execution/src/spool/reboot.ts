// Tasks do not sync what they write, so after a power cut an exit code can be on the disk while the outputs are not.
import { readdir, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ifMissing, replaceFile } from '@intertie/common';
import { isDiskFull } from '@intertie/files';
import { AttemptDir } from './attempt-dir.ts';
import { isAttemptName } from './spool-owner.ts';

export const BOOT_ID_PATH = '/proc/sys/kernel/random/boot_id';
/** This file in the spool holds the machine's boot id at the time when a daemon last opened the spool. */
export const LAST_BOOT_FILE = 'boot-id';

/**
 * If this machine has restarted, gives up the attempts whose files it may have lost: those that it ran, and those
 * that it prepared and that have not started.
 */
export async function discardIfRebooted(tasksDir: string): Promise<void> {
  const marker = join(dirname(tasksDir), LAST_BOOT_FILE);
  const boot = await readFile(BOOT_ID_PATH, 'utf8');
  const lastBoot = await readFile(marker, 'utf8').catch(ifMissing);
  if (lastBoot === boot) return;
  const names = lastBoot === undefined ? [] : (await readdir(tasksDir)).filter(isAttemptName);
  for (const name of names) {
    const dir = new AttemptDir(join(tasksDir, name));
    const ranElsewhere = ![lastBoot, boot, ''].includes(dir.read('boot'));
    if (!ranElsewhere) await discard(dir).catch(ifDiskFull);
  }
  await replaceFile(marker, boot, { flush: true }).catch(ifDiskFull);
}

async function discard(dir: AttemptDir): Promise<void> {
  if (!dir.hasStarted() && dir.forbidStart()) return;
  for (const name of ['exit', 'stopped'] as const) await rm(dir.path(name), { force: true });
  dir.markStopped('vanished', 'its machine restarted', 0);
}

/** A daemon must start on a full disk too. No task can take its claim there, and the next start tries again. */
function ifDiskFull(error: unknown): void {
  if (!isDiskFull(error)) throw error;
}
