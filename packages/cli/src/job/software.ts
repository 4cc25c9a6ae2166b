import type { JobOptions } from '../arguments/job-options.ts';
import { combineSoftware, type Software } from '../software/software.ts';
import { carry } from '../trees/carry.ts';

export type SoftwareOptions = Pick<JobOptions, 'carry'>;

/** Finds all that the job brings with it. */
export async function softwareOf(options: SoftwareOptions): Promise<Software> {
  const parts: Software[] = [];
  const paths = (options.carry ?? []).map((path) => ({ path, label: `--carry ${path}` }));
  if (paths.length > 0) parts.push({ trees: await carry(paths) });
  return combineSoftware(parts);
}
