// How the shells that run tasks are known from outside, by a runner and by `audit --pid`.
import { readlinkSync } from 'node:fs';
import { argvOf } from './processes.ts';

/** What a lane is called in `ps`. */
export const TASK_SHELL_NAME = 'intertie-lane';

/** A lane stands in the directory of the attempt that it runs. Undefined for any other process, and for one that is gone. */
export function taskShellDirectoryOf(pid: number): string | undefined {
  try {
    return argvOf(pid).includes(TASK_SHELL_NAME) ? readlinkSync(`/proc/${pid}/cwd`) : undefined;
  } catch {
    return undefined;
  }
}
