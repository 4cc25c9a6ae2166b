import type { JobOptions } from '../arguments/job-options.ts';
import type { Environment } from '../environments/environment.ts';
import { combineSoftware, type Software } from '../software/software.ts';
import { arrangeTrees } from '../trees/arrange.ts';
import { carry, leftOutBy } from '../trees/carry.ts';

export interface SoftwareOptions extends Pick<JobOptions, 'carry' | 'leaveOut' | 'env' | 'platform'> {
  environments: Environment[];
  /** The job's script or command. */
  text: string;
}

/** Finds all that the job brings with it. */
export async function softwareOf(options: SoftwareOptions): Promise<Software> {
  const parts: Software[] = [];
  const skips = leftOutBy(options.leaveOut ?? []);
  if (options.environments.length > 0) {
    const { environmentSoftware } = await import('../environments/software.ts');
    parts.push(await environmentSoftware({ ...options, skips }));
  }
  const paths = (options.carry ?? []).map((path) => ({ path, label: `--carry ${path}`, skips }));
  if (paths.length > 0) parts.push({ trees: await carry(paths) });
  const software = combineSoftware(parts);
  return { ...software, trees: arrangeTrees(software.trees, skips) };
}
