import { randomBytes, randomUUID } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RoomProbe } from '@intertie/core';
import { errorCode } from '../../staging/disk.ts';

/** More than a failed task frees, so that its own removal does not look like the cure. */
const PROBE_BYTES = 2 ** 20;

/** It writes a file, since no figure of free space shows a quota. It answers no more once `closed`. */
export function roomProbe(dir: string, closed: AbortSignal): RoomProbe {
  return (afterMs, answer) => {
    const probe = async (): Promise<void> => {
      const found = !closed.aborted && (await hasRoom(dir));
      if (!closed.aborted) answer(found);
    };
    setTimeout(probe, afterMs).unref();
  };
}

async function hasRoom(dir: string): Promise<boolean> {
  const path = join(dir, randomUUID());
  try {
    await writeFile(path, randomBytes(PROBE_BYTES));
    return true;
  } catch (error) {
    return !['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '');
  } finally {
    await rm(path, { force: true }).catch(() => undefined);
  }
}
