import { union } from 'es-toolkit';
import type { JobOptions } from './job-options.ts';

/** `stronger` wins, also over an option that it contradicts. Lists add up, except those of --each and --sites. */
export function mergeOptions(weaker: JobOptions, stronger: JobOptions): JobOptions {
  const merged: Record<string, unknown> = { ...weaker };
  if (stronger.array || stronger.each || stronger.table)
    merged.array = merged.each = merged.table = undefined;
  if (stronger.sites || stronger.localOnly) merged.sites = merged.localOnly = undefined;
  for (const [key, value] of Object.entries(stronger))
    merged[key] = Array.isArray(value)
      ? union((merged[key] as string[]) ?? [], value)
      : (value ?? merged[key]);
  // The last value of a variable counts.
  const variables = [...(weaker.env ?? []), ...(stronger.env ?? [])];
  const env = [...new Map(variables.map((variable) => [variable.split('=')[0], variable])).values()];
  return { ...merged, env };
}
