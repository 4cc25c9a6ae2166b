// How the runner and `audit --pid` recognise the shells that run tasks.
import { readlinkSync } from 'node:fs';
import { argvOf } from './processes.ts';

/** The name that `ps` shows for a task shell. */
export const TASK_SHELL_NAME = 'intertie-lane';

/** The attempt's directory, which is a task shell's working directory. Undefined for any other process. */
export function taskShellDirectoryOf(pid: number): string | undefined {
  try {
    return argvOf(pid).includes(TASK_SHELL_NAME) ? readlinkSync(`/proc/${pid}/cwd`) : undefined;
  } catch {
    return undefined;
  }
}
