// A fetched file is written under a temporary name beside its final one. Several fetches may share a directory.
import { randomBytes } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '@intertie/common';

const TEMP_NAME = /^\.intertie-draft-(\d+)-[0-9a-f]+$/;

export function isTempName(name: string): boolean {
  return TEMP_NAME.test(name);
}

export function newTempPathIn(dir: string): string {
  return join(dir, `.intertie-draft-${process.pid}-${randomBytes(6).toString('hex')}`);
}

/** Removes the temporary files of fetches that were interrupted. */
export function removeAbandonedTempFiles(dir: string): void {
  for (const name of readdirSync(dir)) {
    const pid = TEMP_NAME.exec(name)?.[1];
    if (pid !== undefined && !isRunning(Number(pid))) rmSync(join(dir, name), { force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
