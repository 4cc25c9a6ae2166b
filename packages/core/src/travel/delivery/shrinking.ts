// What to change in a waiting Slurm job so that it starts soon, and how to change it back.
import type { HomeReason } from '../reasons/home-reason.ts';
import { SHRUNK_MEMORY_MB } from '../rules/shrunk-memory.ts';
import type { SlurmTask } from '../submission/submission.ts';

/** A slow shared file system still does this much in a minute. */
const PER_MINUTE = { paths: 5_000, logBytes: 2 ** 29 };
const MEGABYTES: Record<string, number> = { M: 1, G: 2 ** 10, T: 2 ** 20 };

/** The words of one `scontrol update`. */
export type JobUpdate = Record<string, string | number>;

/** Each update names NumCPUs, since Slurm then refuses all of it if the job has started. */
export interface ShrinkPlan {
  /** It comes first, so that no job is ever smaller without having SHRUNK_MEMORY_MB. */
  mark: JobUpdate;
  /** The first of these that Slurm accepts will do. */
  shrink: JobUpdate[];
  restore: JobUpdate;
}

export interface ShrinkOptions {
  /** The time that the delivery needs. It is absent where a user cannot raise a time limit again. */
  minutes?: number;
  deliveryPartition?: string;
}

export function minutesToDeliver(paths: number, logBytes: number): number {
  return 1 + Math.floor(paths / PER_MINUTE.paths + logBytes / PER_MINUTE.logBytes);
}

/** Names the option that a user cannot take back, and that would keep the shrunk job waiting. */
export function obstacleToShrinking({ fields }: SlurmTask): HomeReason | undefined {
  const isMany = (count = ''): boolean => Number(count) > 1;
  const [perNode, , perSocket] = (fields['NtasksPerN:B:S:C'] ?? '').split(':');
  const hasGres = (field: string): boolean => /gres/.test(fields[field] ?? '');
  const obstacles = {
    '--exclusive': fields.OverSubscribe === 'NO' || /USER|MCS|TOPO/.test(fields.OverSubscribe ?? ''),
    '--ntasks-per-node': isMany(perNode),
    '--ntasks-per-socket': isMany(perSocket),
    '--gpus-per-socket': hasGres('TresPerSocket'),
    '--cpus-per-gpu': hasGres('CpusPerTres'),
    '--mem-per-gpu': hasGres('MemPerTres'),
    [`--mem=${SHRUNK_MEMORY_MB}M`]: megabytesOf(fields.MinMemoryNode) === SHRUNK_MEMORY_MB,
  };
  const subject = Object.entries(obstacles).find(([, isThere]) => isThere)?.[0];
  return subject === undefined ? undefined : { kind: 'cannot-shrink', subject };
}

/** Only what must change is named, since Slurm shows a job a variable for each field that was ever set. */
export function planShrinking(
  { fields }: SlurmTask,
  { minutes, deliveryPartition }: ShrinkOptions,
): ShrinkPlan {
  const cpus = fields.NumCPUs ?? '1';
  const mark = { NumCPUs: cpus, MinMemoryNode: SHRUNK_MEMORY_MB };
  const shrink: JobUpdate = { ...mark, NumCPUs: 1 };
  const restore: JobUpdate = { NumCPUs: cpus };
  const change = (name: string, original: string | number, small: string | number): void => {
    shrink[name] = small;
    restore[name] = original;
  };

  const counts = {
    NumTasks: fields.NumTasks,
    CPUsPerTask: fields['CPUs/Task'],
    MinCPUsNode: fields.MinCPUsNode,
  };
  for (const [name, count] of Object.entries(counts)) if (Number(count) > 1) change(name, Number(count), 1);
  const memory = fields.MinMemoryCPU === undefined ? 'MinMemoryNode' : 'MinMemoryCPU';
  restore[memory] = megabytesOf(fields[memory]);
  // A job cannot give up its last GPU. After Gres=gpu:0, Slurm lists it with none and still waits for all of them.
  for (const name of ['TresPerNode', 'TresPerJob']) {
    const all = fields[name] ?? '';
    const oneOfEach = all.replace(/(?<=[:=])\d+[KMGT]?(?=,|$)/g, '1');
    if (oneOfEach !== all) change(name, all, oneOfEach);
  }
  if (minutes !== undefined && minutes < minutesOf(fields.TimeLimit)) {
    if (Number.isFinite(minutesOf(fields.TimeMin))) change('TimeMin', minutesOf(fields.TimeMin), minutes);
    change('TimeLimit', fields.TimeLimit ?? '', minutes);
  }
  // A job that dies while it delivers must start again, and Slurm lets nobody change a job that has ended.
  if (fields.Requeue === '0') change('Requeue', 0, 1);

  const partitions = fields.Partition?.split(',') ?? [];
  if (!deliveryPartition || partitions.includes(deliveryPartition))
    return { mark, shrink: [shrink], restore };
  // It keeps its own partitions too, and so starts no later than it would have.
  const widened = { ...shrink, Partition: [deliveryPartition, ...partitions].join() };
  return { mark, shrink: [widened, shrink], restore: { ...restore, Partition: partitions.join() } };
}

function megabytesOf(size = '0'): number {
  return Math.round(Number.parseFloat(size) * (MEGABYTES[size.slice(-1)] ?? 1));
}

/** Parses "[DAYS-]HH:MM:SS". Any word, such as "UNLIMITED", is no limit. */
function minutesOf(time = ''): number {
  const [, days = 0, hours, minutes] = /^(?:(\d+)-)?(\d+):(\d+):\d+$/.exec(time) ?? [];
  return hours ? (Number(days) * 24 + Number(hours)) * 60 + Number(minutes) : Number.POSITIVE_INFINITY;
}
