import type { JobRequest } from '@intertie/api';
import type { IndexRange } from '@intertie/core';
import type { JobOptions } from '../arguments/job-options.ts';
import { inputNamesOf, patternsOf } from './input-names.ts';

/** All of the request but its files. */
export function requestOf(
  command: string[],
  indices: readonly IndexRange[],
  options: JobOptions,
): JobRequest {
  const { name, env, cpus, gpus, platform, sites, localOnly, retries, atMostOnce } = options;
  return {
    name,
    command,
    env,
    cpus,
    gpus,
    platform,
    sites,
    localOnly,
    retries,
    atMostOnce,
    indices: indices.map((range) => [...range]),
    concurrency: options.array?.concurrency,
    forward: options.forward,
    objective: options.objective,
    minReliability: options.minReliability,
    verify: options.verify,
    ranks: options.tasks,
    after: options.after,
    afterAny: options.afterAny,
    memoryBytes: options.mem,
    timeLimitMs: options.time,
    deadlineMs: options.deadline,
    tags: options.needs,
    umask: process.umask(),
    outputs: options.out?.flatMap((given) => patternsOf(given, '--out', '*')),
    directory: process.cwd(),
    inputNames: inputNamesOf(options),
  };
}
