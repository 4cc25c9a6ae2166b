import { compact } from 'es-toolkit';
import type { JobOptions } from '../arguments/job-options.ts';
import type { Environment } from './environment.ts';

/** The environments that a job names, in the order of their activation. Plain jobs load none of the code for them. */
export async function findEnvironments({
  conda,
  venv,
}: Pick<JobOptions, 'conda' | 'venv'>): Promise<Environment[]> {
  return compact([
    conda !== undefined && (await import('./find-conda.ts')).findConda(conda),
    venv !== undefined && (await import('./find-venv.ts')).findVenv(venv),
  ]);
}
