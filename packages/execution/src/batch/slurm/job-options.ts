// From a task to sbatch's options. Of what a user chose, only numbers and their validated name get there.

import { entryOf } from '@intertie/common';
import { type Launch, perRank } from '@intertie/core';
import { GRACE_SECONDS } from '../../scripts/background.ts';
import type { SlurmConfig } from './config.ts';

const MiB = 2 ** 20;
const MINUTE_MS = 60_000;
/** Added to every limit, so that our own timer ends a task, to the second and with its grace, before Slurm's does. */
const SLACK_MS = 5_000 + GRACE_SECONDS * 1000;
/** A guest's job waits this long for its commit, and longer for inputs that come at the rate below. */
const HOLD_MS = 45_000;
const SLOWEST_BYTES_PER_MS = 2_000;
/** A job may have to copy its shared inputs before its task starts. */
const COPIED_BYTES_PER_MS = 50_000;

/** The most that a job's limit exceeds its task's, but for a guest's large inputs. Slurm counts in minutes. */
export const OVERHEAD_MS = HOLD_MS + SLACK_MS + MINUTE_MS;

export type Queue = SlurmConfig['guests'];

/** Where the jobs of a user or a partner go. With no name, those of any that has no entry. */
export function queueFor(config: SlurmConfig, guest: boolean, name = ''): Queue {
  const { partition, account, qos } = config;
  return {
    partition,
    account,
    qos,
    ...(guest && config.guests),
    ...entryOf(guest ? config.peers : config.users, name),
  };
}

export function holdMs({ guest, inputs }: Launch): number {
  return guest ? HOLD_MS + inputs.reduce((all, { bytes }) => all + bytes, 0) / SLOWEST_BYTES_PER_MS : 0;
}

export interface JobDetails {
  name: string;
  /** Whose it is, in words. */
  comment: string;
  dir: string;
  queue: Queue;
  spansNodes: boolean;
  /** The partition's limit on time. */
  maxMs: number | undefined;
  /** Nodes to keep off. */
  excluded: readonly string[];
}

export function jobOptions(
  launch: Launch,
  { name, comment, dir, queue, spansNodes, maxMs, excluded }: JobDetails,
): string[] {
  const { needs, timeLimitMs } = launch;
  const { cpus, memoryBytes, gpus } = spansNodes ? perRank(needs) : needs;
  const shape = spansNodes
    ? { ntasks: needs.ranks, 'mem-per-cpu': Math.ceil(memoryBytes / cpus / MiB), 'gpus-per-task': gpus }
    : { nodes: 1, ntasks: 1, mem: Math.ceil(memoryBytes / MiB), gres: gpus && `gpu:${gpus}` };
  const copyMs = Math.floor(
    (launch.hasSharedInputs ? (launch.inputs[0]?.bytes ?? 0) : 0) / COPIED_BYTES_PER_MS,
  );
  // What we add must not take a job past a limit that its task keeps to.
  const minutes = (ms: number): number =>
    Math.ceil(
      Math.min(ms + holdMs(launch) + copyMs + SLACK_MS, Math.max(ms, maxMs ?? Number.POSITIVE_INFINITY)) /
        MINUTE_MS,
    );
  const settings = {
    'job-name': name,
    comment,
    chdir: dir,
    output: 'batch-log',
    exclude: excluded.join(),
    ...queue,
    ...shape,
    'cpus-per-task': cpus,
    time: timeLimitMs && minutes(timeLimitMs),
  };
  return [
    '--no-requeue',
    ...Object.entries(settings).flatMap(([option, value]) => (value ? `--${option}=${value}` : [])),
  ];
}
