import type { JobInfo } from '@intertie/api';
import { LIMITS } from '@intertie/protocol';
import { UsageError } from '../process/errors.ts';
import { wholeNumber } from './values.ts';

export const MODULE_OPTION = [
  '--module <name>',
  'limit the command to this module of a modular job',
] as const;

/** The jobs that have tasks of their own: a modular job's modules, or else the job itself. */
export function jobsWithTasks(job: JobInfo): JobInfo[] {
  return job.modules ?? [job];
}

/** The module that --module names, or else the whole job. In a job of several modules, --task requires --module. */
export function selectModule(job: JobInfo, { module, task }: { module?: string; task?: number }): JobInfo {
  const { id, modules } = job;
  const choices = `Choose from: ${modules?.map(({ name }) => name).join(', ')}.`;
  if (module === undefined) {
    if (task === undefined || !modules) return job;
    if (modules[0] && modules.length === 1) return modules[0];
    throw new UsageError(`Job ${id} is modular, so --task needs --module. ${choices}`);
  }
  if (!modules) throw new UsageError(`Job ${id} has no modules. Drop --module.`);
  const part = modules.find(({ name }) => name === module);
  if (part) return part;
  throw new UsageError(`Job ${id} has no module ${JSON.stringify(module)}. ${choices}`);
}

export const taskIndex = wholeNumber(0, LIMITS.taskIndex);
