// The runner and `audit --pid` use this file to recognise the shells that run tasks.
import { argvOf, workingDirectoryOf } from './processes.ts';

/** The name that `ps` shows for a task shell. */
export const TASK_SHELL_NAME = 'intertie-lane';

/** Returns a task shell's working directory, which is its attempt's directory, or undefined for another process. */
export function taskShellDirectoryOf(pid: number): string | undefined {
  return argvOf(pid).includes(TASK_SHELL_NAME) ? workingDirectoryOf(pid) : undefined;
}
