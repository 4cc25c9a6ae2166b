// With the options that the `level` package uses, LevelDB skips table checksums, silently drops bad log records, and
// rewrites its files when it opens. So the files are checked here first, without changing them.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing } from '@intertie/common';
import { DamageError } from './blocks.ts';
import { recordsOf } from './log.ts';
import { liveFilesOf } from './manifest.ts';
import { checkTable } from './table.ts';

function fileNameOf(number: number, extension: string): string {
  return `${String(number).padStart(6, '0')}.${extension}`;
}

function manifestNamedIn(current: Buffer): string {
  const name = /^(MANIFEST-\d+)\n$/.exec(current.toString())?.[1];
  if (name) return name;
  throw new DamageError('names no manifest');
}

/** Describes the first damage found in the database in `dir`, or returns undefined. */
export async function findDamage(dir: string): Promise<string | undefined> {
  let name = '';
  const read = async (next: string): Promise<Buffer> => {
    name = next;
    const file = await readFile(join(dir, name)).catch(ifMissing);
    if (file) return file;
    throw new DamageError('is missing');
  };
  try {
    const { tables, firstLog } = liveFilesOf(await read(manifestNamedIn(await read('CURRENT'))));
    for (const table of tables) checkTable(await read(fileNameOf(table, 'ldb')));
    const newerLogs = (await readdir(dir)).filter(
      (file) => /^\d+\.log$/.test(file) && Number.parseInt(file, 10) > firstLog,
    );
    for (const log of firstLog > 0 ? [fileNameOf(firstLog, 'log'), ...newerLogs] : newerLogs)
      recordsOf(await read(log));
    return undefined;
  } catch (error) {
    if (error instanceof DamageError) return `${name} ${error.message}`;
    throw error;
  }
}
