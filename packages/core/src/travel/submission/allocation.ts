// What Slurm would give a waiting job. The controller's own fields are read, since they include the site's defaults.
import { sumBy, uniq } from 'es-toolkit';
import type { HomeReason } from '../reasons/home-reason.ts';
import type { SitePolicy } from '../rules/travel-rules.ts';
import type { WaitingJob } from './submission.ts';

export interface JobAllocation {
  cpus: number;
  /** Slurm gives the job and its steps a multiple of this many. */
  cpusAtOnce: number;
  gpus: number;
  /** Zero if the job has no limit. */
  memoryMib: number;
}

const MIB_BY_UNIT: Record<string, number> = { K: 2 ** -10, M: 1, G: 2 ** 10, T: 2 ** 20 };
const DEFAULT_SIGNAL_SECONDS = 60;

/** scontrol has several words for a field with no value. */
export function givenValue(value: string | undefined): string | undefined {
  return value === undefined || /^(\(null\)|N\/A|)$/.test(value) ? undefined : value;
}

export function mibIn(size = ''): number {
  const [, amount = 0, unit = 'M'] = /^([\d.]+)([KMGT])?/i.exec(size) ?? [];
  return Math.ceil(Number(amount) * (MIB_BY_UNIT[unit.toUpperCase()] ?? 1));
}

export function allocationOf(job: WaitingJob): JobAllocation | HomeReason {
  const { fields } = job.task;
  const { options } = job.inputs;
  const gpus = sumBy(resourcesOf(fields), ({ name, count }) => (/^gpu(:|$)/.test(name) ? count : 0));
  const asked = Math.max(
    Number.parseInt(fields.NumCPUs ?? '1', 10),
    Number(fields.MinCPUsNode ?? 1),
    gpus * Number(/\d+$/.exec(fields.CpusPerTres ?? '') ?? 0),
  );
  // Slurm may give out only whole cores, and may be told to use one thread of each.
  const { threadsPerCore } = job.largestNode;
  const threads =
    options.hint === 'nomultithread' ? 1 : Number(options['threads-per-core'] ?? threadsPerCore);
  const unit = /CR_CORE/i.test(job.config.SelectTypeParameters ?? '') ? Math.min(threads, threadsPerCore) : 1;
  const cpus = Math.ceil(asked / unit) * unit;
  // A range of nodes is what the job asked for. A single number is only Slurm's guess, and often too high.
  const fewestNodes = Number(/^\d+(?=-)/.exec(fields.NumNodes ?? '') ?? 1);
  const spreadsTasks = Number(options.ntasks) > Number(options['ntasks-per-node']);
  if (fewestNodes > 1 || spreadsTasks || cpus > job.largestNode.cpus) return { kind: 'several-nodes' };
  const memoryMib =
    gpus * Number(/\d+$/.exec(fields.MemPerTres ?? '') ?? 0) ||
    mibIn(fields.MinMemoryNode) ||
    cpus * mibIn(fields.MinMemoryCPU);
  return { cpus, cpusAtOnce: unit, gpus, memoryMib };
}

/** The job's generic resources. "gres:gpu:a100:2" and "gres/gpu:a100=2" both give 2 of "gpu:a100". */
function resourcesOf(fields: Record<string, string>): { name: string; count: number }[] {
  const times = { TresPerJob: 1, TresPerNode: 1, TresPerTask: Number(fields.NumTasks) || 1 };
  return Object.entries(times).flatMap(([field, factor]) =>
    (givenValue(fields[field])?.split(',') ?? []).flatMap((resource) => {
      const [, name = '', count = 1] = /^(?:gres[:/])?(.*?)(?:[:=](\d+)[KMGT]?)?$/.exec(resource) ?? [];
      return name === 'cpu' || Number(count) === 0 ? [] : { name, count: Number(count) * factor };
    }),
  );
}

/** The tags that stand for what only this site can give, such as a node with some feature. */
export function tagsOf({ task: { fields }, config }: WaitingJob, policy: SitePolicy): string[] | HomeReason {
  const each = (option: string, value: string | undefined, separator?: RegExp): string[] => {
    const given = givenValue(value);
    if (given === undefined) return [];
    const isWhole = !separator || `${option}=${given}` in policy.optionTags;
    return (isWhole ? [given] : given.split(separator).filter(Boolean)).map((part) => `${option}=${part}`);
  };
  const options = [
    ...each('constraint', fields.Features, /[&,]/),
    ...each('nodelist', fields.ReqNodeList),
    ...each('licenses', fields.Licenses, /(?::\d+)?(?:,|$)/),
    ...each('reservation', fields.Reservation),
    ...resourcesOf(fields).flatMap(({ name }) => (name === 'gpu' ? [] : `gres=${name}`)),
    // This program of the site's may set any variable, and print into the log.
    ...(givenValue(config.TaskProlog) ? ['task-prolog'] : []),
  ];
  const unmapped = options.find((option) => !(option in policy.optionTags));
  if (unmapped) return { kind: 'unmapped-option', subject: unmapped };
  return uniq(options.flatMap((option) => policy.optionTags[option] ?? []));
}

/** How long a copy may run: until home would send --signal, or else stop the job. `signal` is such as "B:USR1@90". */
export function undisturbedMs(timeLimitMs: number, signal: string | undefined): number {
  if (signal === undefined) return timeLimitMs;
  return timeLimitMs - 1_000 * Number(signal.split('@')[1] ?? DEFAULT_SIGNAL_SECONDS);
}
