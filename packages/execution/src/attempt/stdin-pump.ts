import { appendFile, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { sizeOf } from '@intertie/common';
import type { Launch } from '@intertie/core';
import type { AttemptDir } from '../spool/attempt-dir.ts';
import type { TaskIo } from './task-io.ts';

const PAUSE_MS = { idle: 50, afterFailure: 500 };

/** Appends an interactive task's stdin to the file in its directory, until the user closes it. */
export async function pumpStdin(
  { readStdin, log }: TaskIo,
  launch: Launch,
  dir: AttemptDir,
  maxBytes: number,
  isWanted: () => boolean,
): Promise<void> {
  while (isWanted()) {
    try {
      const offset = await sizeOf(dir.path('stdin'));
      if (offset === undefined) return;
      const { data, closed } = await readStdin(launch, offset);
      if (!isWanted()) return;
      if (offset + data.length > maxBytes)
        dir.markStopped('disk-limit', 'its stdin is longer than the limit', 0);
      else if (data.length > 0) await appendFile(dir.path('stdin'), data);
      if (closed || offset + data.length > maxBytes) return await writeFile(dir.path('stdin-closed'), '');
      if (data.length === 0) await sleep(PAUSE_MS.idle);
    } catch (error) {
      log.debug({ attempt: launch.key, error: (error as Error).message }, 'stdin is interrupted');
      await sleep(PAUSE_MS.afterFailure);
    }
  }
}
