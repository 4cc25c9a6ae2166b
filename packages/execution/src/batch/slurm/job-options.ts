// Builds sbatch's options. Nothing that a user chose reaches them, except numbers and the user's validated name.
import { perRank, type Queue } from '@intertie/core';
import type { JobRequest } from '../batch-system.ts';

const MiB = 2 ** 20;
const MINUTE_MS = 60_000;

/** `siteOptions` are the administrator's, which ours override. */
export function jobOptions(request: JobRequest, name: string, siteOptions: readonly string[]): string[] {
  const { launch, owner, dir, queue, spansNodes, jobLimitMs, excludedNodes } = request;
  const { needs, attempt } = launch;
  const { cpus, memoryBytes, gpus } = spansNodes ? perRank(needs) : needs;
  const shape = spansNodes
    ? { ntasks: needs.ranks, 'mem-per-cpu': Math.ceil(memoryBytes / cpus / MiB), 'gpus-per-task': gpus }
    : { nodes: 1, ntasks: 1, mem: Math.ceil(memoryBytes / MiB), gres: gpus && `gpu:${gpus}` };
  // Of two --exclude options only the last counts, so ours repeats the site's.
  const siteExcludes = siteOptions
    .findLast((option) => option.startsWith('--exclude='))
    ?.slice('--exclude='.length);
  const settings = {
    'job-name': name,
    comment: `Intertie: task ${attempt.task} of job ${attempt.job} of ${owner}`,
    chdir: dir,
    output: 'batch-log',
    exclude: excludedNodes.length > 0 && [siteExcludes, ...excludedNodes].filter(Boolean).join(),
    ...queue,
    ...shape,
    'cpus-per-task': cpus,
    time: jobLimitMs && Math.ceil(jobLimitMs / MINUTE_MS),
  };
  return optionsOf(settings, siteOptions);
}

export const PROBE_MEMORY = '--mem=100';

/** A probe is short and narrow, so that it is backfilled into a full cluster. */
export function probeOptions(queue: Queue, name: string, siteOptions: readonly string[]): string[] {
  const settings = {
    'job-name': name,
    comment: "Intertie: finds the fingerprint of this node's system",
    chdir: '/',
    output: '/dev/null',
    ...queue,
    nodes: 1,
    ntasks: 1,
    'cpus-per-task': 1,
    time: 5,
  };
  return optionsOf(settings, siteOptions);
}

function optionsOf(settings: object, siteOptions: readonly string[]): string[] {
  return [
    ...siteOptions,
    '--no-requeue',
    ...Object.entries(settings).flatMap(([option, value]) => (value ? `--${option}=${value}` : [])),
  ];
}
