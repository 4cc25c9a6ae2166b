// Finds out whether this cluster lets a user shrink a job and give it its request back.
import { accessSync, constants, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile } from '@intertie/common';
import {
  type HomeReason,
  type JobUpdate,
  obstacleToShrinking,
  planShrinking,
  type SlurmTask,
} from '@intertie/core';
import { attempt, isEqual, omit, pick } from 'es-toolkit';
import { runSlurm, SlurmError } from '../slurm/run-slurm.ts';
import { showTask, updateTask } from '../slurm/task.ts';
import { privateDirectory, type TravelState } from '../state/travel-state.ts';

const REQUEST_FIELDS = [
  'NumCPUs',
  'NumTasks',
  'CPUs/Task',
  'MinCPUsNode',
  'MinMemoryNode',
  'MinMemoryCPU',
  'TresPerNode',
  'Requeue',
];

/** What a user can give back to a waiting job. */
export type Restorable = 'everything' | 'all-but-time' | 'nothing';

/** A refusal is forgotten sooner, since it may have been a controller that did not answer. */
const KNOWN_FOR_HOURS: Record<Restorable, number> = { everything: 7 * 24, 'all-but-time': 24, nothing: 1 };

export async function isAccepted(command: Promise<unknown>): Promise<boolean> {
  try {
    await command;
    return true;
  } catch (error) {
    if (error instanceof SlurmError) return false;
    throw error;
  }
}

/** Stops at the first that Slurm accepts, and says whether there was one. */
export async function applyUpdates(taskId: string, updates: JobUpdate[]): Promise<boolean> {
  for (const update of updates) if (await isAccepted(updateTask(taskId, update))) return true;
  return false;
}

/** Where Slurm's own commands are. The sbatch that the PATH leads to may be ours. */
export function slurmDirectory(): string {
  const holdsScontrol = (dir: string): boolean =>
    !attempt(() => accessSync(join(dir, 'scontrol'), constants.X_OK))[0];
  return process.env.PATH?.split(':').find((dir) => dir.startsWith('/') && holdsScontrol(dir)) ?? '/usr/bin';
}

/**
 * Shrinks a job of its own and gives it its request back, since the answer depends on Slurm's version and the site's
 * plugins. `options` are for sbatch. Throws SlurmError if that job cannot be submitted.
 */
export async function tryShrinking(options: string[]): Promise<Restorable> {
  // Should this process die, the job runs by itself in the end. A held one would stay for ever.
  const own = [
    '--parsable',
    '--job-name=intertie-shrink-test',
    '--begin=now+600',
    '--no-requeue',
    '--output=/dev/null',
  ];
  const submitted = await runSlurm(join(slurmDirectory(), 'sbatch'), [
    ...own,
    '--time=2',
    ...options,
    '--wrap=true',
  ]);
  const id = submitted.replace(/\D.*/s, '');
  try {
    const before = await showTask(id);
    if (!before) throw new SlurmError(`Slurm does not list the job ${id} that it has just accepted`);
    const { mark, shrink, restore } = planShrinking(before, { minutes: 1 });
    const isRestored = async (update: JobUpdate, fields: string[]): Promise<boolean> =>
      (await applyUpdates(id, [update])) &&
      isEqual(pick((await showTask(id))?.fields ?? {}, fields), pick(before.fields, fields));
    const isShrunk = (await applyUpdates(id, [mark])) && (await applyUpdates(id, shrink));
    if (!isShrunk || !(await isRestored(omit(restore, ['TimeLimit']), REQUEST_FIELDS))) return 'nothing';
    return (await isRestored(restore, ['TimeLimit'])) ? 'everything' : 'all-but-time';
  } finally {
    await runSlurm('scancel', [id]);
  }
}

const asked = new Map<string, Promise<Restorable>>();

/** The answer is kept for each account, partition, QOS and kind of generic resource. */
export function restorableFor(state: TravelState, { fields }: SlurmTask): Promise<Restorable> {
  // Slurm prints "gres:gpu:2" or "gres/gpu:2", and takes "gpu:2".
  const gres = fields.TresPerNode?.replace(/(?<=^|,)gres[:/]/g, '');
  const named = { partition: fields.Partition, account: fields.Account, qos: fields.QOS, gres };
  const options = Object.entries(named).flatMap(([name, value]) =>
    value && value !== '(null)' ? `--${name}=${value}` : [],
  );
  const name = encodeURIComponent(options.join(' ')).slice(0, 200);
  const path = join(state.clusterDir, 'shrinking', name);
  const [, known] = attempt(() => JSON.parse(readFileSync(path, 'utf8')));
  if (known && Math.abs(Date.now() - known.at) < KNOWN_FOR_HOURS[known.restorable as Restorable] * 3_600_000)
    return Promise.resolve(known.restorable);

  const ask = async (): Promise<Restorable> => {
    const restorable = await tryShrinking([...options, `--cpus-per-task=${fields.NumCPUs}`]);
    privateDirectory(join(state.clusterDir, 'shrinking'));
    await replaceFile(path, JSON.stringify({ at: Date.now(), restorable }));
    return restorable;
  };
  // A user at the limit of jobs cannot submit the test. Of the request, Slurm's manual forbids raising only the time.
  const answer =
    asked.get(path) ??
    ask()
      .catch((error): Restorable => {
        if (error instanceof SlurmError) return 'all-but-time';
        throw error;
      })
      .finally(() => asked.delete(path));
  asked.set(path, answer);
  return answer;
}

/** A QOS that demands a least size would keep a shrunk job waiting for ever. */
async function qosWithMinimum({ fields }: SlurmTask): Promise<string | undefined> {
  if (!fields.QOS || fields.QOS === '(null)') return undefined;
  const partitions = await runSlurm('scontrol', ['--all', '--oneliner', 'show', 'partition']);
  const names = [...partitions.matchAll(/^PartitionName=(\S+).* QoS=(\S+)/gm)]
    .filter(([, partition = '', qos]) => qos !== 'N/A' && fields.Partition?.split(',').includes(partition))
    .map(([, , qos]) => qos);
  const wanted = `qos=${[fields.QOS, ...names].join()}`;
  const limits = await runSlurm('scontrol', ['--oneliner', 'show', 'assoc_mgr', 'flags=qos', wanted]);
  return /^QOS=([^(\s]+).* MinTRESPJ=\S*=(?!1\b)\d/m.exec(limits)?.[1];
}

/** Why no result could be delivered to this job any sooner than the job would run. */
export async function whyCannotShrink(state: TravelState, task: SlurmTask): Promise<HomeReason | undefined> {
  const obstacle = obstacleToShrinking(task);
  if (obstacle) return obstacle;
  // A site may hide its limits. The agent then learns of this one from the reason for which the shrunk job waits.
  const qos = await qosWithMinimum(task).catch(() => undefined);
  if (qos) return { kind: 'cannot-shrink', subject: `the least size that the QOS ${qos} sets` };
  return (await restorableFor(state, task)) === 'nothing' ? { kind: 'cannot-restore' } : undefined;
}
