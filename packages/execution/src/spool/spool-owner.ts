// At start-up a daemon removes whatever no task needs from its spool, so it must be sure that the spool is its own.
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCode, ifMissing, UserError } from '@intertie/common';

const MARKER = 'spool-owner';

/** Whether a name has the form of an attempt's key. Start-up leaves files with other names alone. */
export function isAttemptName(name: string): boolean {
  return /^[A-Za-z0-9]{40,}-\d+-\d+$/.test(name);
}

/** Marks `dir` as `owner`'s, unless it has another owner or holds others' files. `cure` says how to choose another. */
export async function claimSpool(dir: string, owner: string, cure: string): Promise<void> {
  const marker = join(dir, MARKER);
  if (!existsSync(marker)) {
    const used = await nonEmptyFolder(dir);
    if (used)
      throw new UserError(
        `${used} is not empty, and Intertie would clear it. ${cure} If all in it is Intertie's own, write "${owner}" in ${marker}.`,
      );
    await mkdir(dir, { recursive: true, mode: 0o700 });
    await writeFile(marker, `${owner}\n`, { flag: 'wx', flush: true }).catch((error) => {
      if (errorCode(error) !== 'EEXIST') throw error;
    });
  }
  const found = (await readFile(marker, 'utf8')).trim();
  if (found !== owner)
    throw new UserError(
      `${dir} is the spool of ${JSON.stringify(found.slice(0, 80))}, and two cannot share one. ${cure} If that one is gone for good, write "${owner}" in ${marker}.`,
    );
}

async function nonEmptyFolder(dir: string): Promise<string | undefined> {
  // An administrator may have moved the site's blob stores here, and their layout shows that.
  const hasBlobStores = ['incoming', 'spool'].every((part) => existsSync(join(dir, 'files', part)));
  for (const part of ['tasks', 'signals', ...(hasBlobStores ? [] : ['files', 'sandbox'])]) {
    const names = await readdir(join(dir, part)).catch(ifMissing);
    if (names?.length) return join(dir, part);
  }
  return undefined;
}
