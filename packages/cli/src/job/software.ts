import type { JobOptions } from '../arguments/job-options.ts';
import type { Environment } from '../environments/environment.ts';
import { imageSoftware } from '../images/software.ts';
import { carriedSoftware } from '../software/carried-paths.ts';
import { combineSoftware, type Software } from '../software/software.ts';
import { arrangeTrees } from '../trees/arrange.ts';

export interface SoftwareOptions
  extends Pick<JobOptions, 'image' | 'entrypoint' | 'carry' | 'env' | 'platform'> {
  environments: Environment[];
  /** The job's script or command. */
  text: string;
  skips(path: string): boolean;
}

/** Finds all that the job brings with it. */
export async function softwareOf(options: SoftwareOptions): Promise<Software> {
  const parts: Software[] = [];
  if (options.image !== undefined || options.entrypoint)
    parts.push(await imageSoftware(options, options.text !== ''));
  const { skips } = options;
  if (options.carry) parts.push(await carriedSoftware(options.carry, options.text, skips));
  if (options.environments.length > 0) {
    const { environmentSoftware } = await import('../environments/software.ts');
    parts.push(await environmentSoftware({ ...options, skips }));
  }
  const software = combineSoftware(parts);
  return { ...software, trees: arrangeTrees(software.trees, skips) };
}
