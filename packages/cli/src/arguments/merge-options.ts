import type { JobOptions } from './job-options.ts';

const ADDED_UP = ['in', 'out', 'env', 'needs', 'after', 'afterAny'] as const;

/** `stronger` wins, also over an option that it contradicts. Repeatable options add up. */
export function mergeOptions(weaker: JobOptions, stronger: JobOptions): JobOptions {
  const merged = { ...weaker };
  if (stronger.array || stronger.each) merged.array = merged.each = undefined;
  if (stronger.sites || stronger.localOnly) merged.sites = merged.localOnly = undefined;
  Object.assign(
    merged,
    Object.fromEntries(Object.entries(stronger).filter(([, value]) => value !== undefined)),
  );
  for (const key of ADDED_UP) merged[key] = [...new Set([...(weaker[key] ?? []), ...(stronger[key] ?? [])])];
  const variables = [...(weaker.env ?? []), ...(stronger.env ?? [])];
  merged.env = [...new Map(variables.map((variable) => [variable.split('=')[0], variable])).values()];
  return merged;
}
