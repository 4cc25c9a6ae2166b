import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { daemonPid, ifMissing, replaceFile, SITE_FILES, UserError } from '@intertie/common';
import { STORE_FORMAT } from '@intertie/core';
import { Level } from 'level';
import { findDamage } from './leveldb/damage.ts';

/** The store's format is in a file of its own, so that it can be checked without opening the database. */
const FORMAT_FILE = 'FORMAT';

/** Opens or creates a site's database. A database that is damaged or too new is refused, and left untouched. */
export async function openDatabase(siteDir: string): Promise<Level<string, string>> {
  const path = join(siteDir, SITE_FILES.store);
  const files = (await readdir(path).catch(ifMissing)) ?? [];
  const isNew = !files.some((name) => name === FORMAT_FILE || /\.(ldb|log)$/.test(name));
  if (!isNew) await inspect(siteDir, path, files.includes(FORMAT_FILE));

  const db = new Level<string, string>(path, { createIfMissing: isNew });
  await db.open().catch((error: Error) => {
    const cause = (error.cause ?? error) as NodeJS.ErrnoException;
    if (cause.code === 'LEVEL_LOCKED') throw alreadyRunning(siteDir);
    throw new UserError(`${path} cannot be opened (${cause.message}). Check its permissions and its disk.`, {
      cause,
    });
  });
  try {
    if (!files.includes(FORMAT_FILE))
      await replaceFile(join(path, FORMAT_FILE), `${STORE_FORMAT}\n`, { flush: true });
  } catch (error) {
    await db.close();
    throw error;
  }
  return db;
}

async function inspect(siteDir: string, path: string, hasFormat: boolean): Promise<void> {
  const format = hasFormat ? (await readFile(join(path, FORMAT_FILE), 'utf8')).trim() : String(STORE_FORMAT);
  if (Number(format) > STORE_FORMAT) {
    throw new UserError(
      `${path} has format ${format}, and this version reads up to ${STORE_FORMAT}. Nothing has been changed. Upgrade Intertie.`,
    );
  }
  const damage = Number(format) === STORE_FORMAT ? await findDamage(path) : `${FORMAT_FILE} names no format`;
  // A running daemon changes the files while they are checked, which can look like damage.
  if (damage && daemonPid(siteDir) !== undefined) throw alreadyRunning(siteDir);
  if (damage) {
    throw new UserError(
      `${path} is damaged: ${damage}. Nothing has been changed. Restore a backup, or move that directory away to start with no jobs and no partners.`,
    );
  }
}

function alreadyRunning(siteDir: string): UserError {
  const pid = daemonPid(siteDir);
  const which = pid === undefined ? '' : ` (process ${pid})`;
  return new UserError(
    `A daemon is already running in ${siteDir}${which}. Stop it first, or use another --dir.`,
  );
}
