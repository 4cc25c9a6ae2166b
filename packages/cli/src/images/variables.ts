import { union } from 'es-toolkit';

/** Apptainer adds each of these to an image's PATH that lacks it. */
export const DEFAULT_PATH = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin'];

/** An image's configuration cannot change where a task may write, or which GPUs it was given. */
const TASK_VARIABLES = ['HOME', 'CUDA_VISIBLE_DEVICES'];

/** The variables of an image's configuration as Apptainer sets them. It leaves out names that a shell cannot have. */
export function imageVariables(env: string[]): string[] {
  return env.flatMap((variable) => {
    const [, name, value = ''] = /^([A-Za-z_]\w*)=(.*)$/s.exec(variable) ?? [];
    if (!name || TASK_VARIABLES.includes(name)) return [];
    return name === 'PATH' ? `PATH=${union(value.split(':'), DEFAULT_PATH).join(':')}` : variable;
  });
}
