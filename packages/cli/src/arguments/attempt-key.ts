// Finds the attempt that a path, a Slurm job or a process belongs to, for `audit`.
import { argvOf, processInfo, taskShellDirectoryOf, UserError } from '@intertie/common';
import { InvalidArgumentError } from 'commander';

const KEY = '([A-Za-z0-9]{40,64}-\\d{1,10}-\\d{1,16})';
/** A key may stand alone, be a part of a path, or end a Slurm job's name. */
const KEY_IN_TEXT = new RegExp(`(?:^|[/:])${KEY}(?:/|$)`);
const KEY_IN_TASK_PATH = new RegExp(`/tasks/${KEY}/`);

export function attemptKeyIn(text: string): string {
  const key = KEY_IN_TEXT.exec(text.trim())?.[1];
  if (key) return key;
  throw new InvalidArgumentError(
    "Give an attempt's key, a path in its directory under tasks/, or its Slurm job's whole name.",
  );
}

/** A task can give its own processes any name, so only the outermost ancestor that names an attempt is trusted. */
export function attemptKeyOfProcess(pid: number): string {
  let key: string | undefined;
  for (let next = pid; next > 0; ) {
    const parent = processInfo(next)?.parent;
    if (parent === undefined)
      throw new UserError(`Process ${next} cannot be seen. Run this on its machine, while it runs.`);
    const shellDir = taskShellDirectoryOf(next);
    key = KEY_IN_TASK_PATH.exec(shellDir ? `${shellDir}/` : argvOf(next).join(' '))?.[1] ?? key;
    next = parent;
  }
  if (key) return key;
  throw new UserError(`Process ${pid} is no part of a task.`);
}
