import { readdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing, processInfo } from '@intertie/common';
import { AttemptDir, TASKS_DIR } from '../spool/attempt-dir.ts';
import { killProcessTree } from './runner/process-table.ts';
import { isShellOf } from './runner/task-shells.ts';

/**
 * Ends a stopped site's tasks, as switching its machine off would. Its next start runs them again. Tasks whose shell
 * started before `sinceTicks`, a process's `startTicks`, are left running.
 */
export async function powerOff(siteDir: string, sinceTicks = 0): Promise<void> {
  const root = await realpath(join(siteDir, TASKS_DIR)).catch(ifMissing);
  if (root === undefined) return;
  const dirs = (await readdir(root)).map((key) => new AttemptDir(join(root, key)));
  const leaders = dirs.flatMap((dir) => {
    const pid = dir.forbidStart() ? undefined : dir.claim()?.pid;
    return pid !== undefined && isShellOf(dir, pid) ? [pid] : [];
  });
  const recent = leaders.filter((pid) => (processInfo(pid)?.startTicks ?? 0) >= sinceTicks);
  await Promise.all(recent.map(killProcessTree));
}
