import { LIMITS } from '@intertie/protocol';
import { InvalidArgumentError } from 'commander';
import type { JobOptions } from '../arguments/job-options.ts';
import { size, wholeNumber } from '../arguments/values.ts';
import type { Directives } from './directives.ts';
import { LineError, type Notify } from './script-error.ts';

/** What one run of the script gets. */
export interface Resources {
  cpus: number;
  gpus: number;
  memoryBytes: number | undefined;
  /** How many of Slurm's tasks share these resources, which is how many copies srun starts. */
  copies: number;
  /** How many nodes the script sees. They are all parts of one machine. */
  nodes: number;
  /** The CPUs that srun shares out: `cpus`, or those of the directives if --cpus gave fewer. */
  stepCpus: number;
}

const count = wholeNumber(1, LIMITS.cpus);

/** Slurm's whole allocation goes on one machine. With --tasks, each rank gets the share of one of Slurm's tasks. */
export function resourcesOf(directives: Directives, own: JobOptions, notify: Notify): Resources {
  const gpuCount = (text: string, line: number): number => {
    const [, type, amount] = /^(?:([^:,]+):)?(\d+)$/.exec(text) ?? [];
    if (amount === undefined) throw new InvalidArgumentError('Give a number of GPUs, as in 2 or a100:2.');
    if (type)
      notify(
        line,
        `The type ${type} is one site's name, so any GPU may be used. Narrow that with --needs or --sites.`,
      );
    return wholeNumber(0, LIMITS.gpus)(amount);
  };

  const ntasks = directives.read('ntasks', count);
  const tasksPerNode = directives.read('ntasks-per-node', count);
  const nodesAsked =
    directives.read('nodes', fewestNodes) ?? (ntasks && tasksPerNode ? Math.ceil(ntasks / tasksPerNode) : 1);
  const nodes = Math.min(nodesAsked, ntasks ?? nodesAsked);
  const gpusPerNode =
    directives.read('gpus-per-node', gpuCount) ??
    directives.read('gres', (text, line) =>
      gpusAmong(text).reduce((sum, gpus) => sum + gpuCount(gpus, line), 0),
    );
  const jobGpus = directives.read('gpus', gpuCount) ?? nodes * (gpusPerNode ?? 0);
  const tasks =
    ntasks ?? (jobGpus * (directives.read('ntasks-per-gpu', count) ?? 0) || nodes * (tasksPerNode ?? 1));
  const allGpus = jobGpus || tasks * (directives.read('gpus-per-task', gpuCount) ?? 0);
  const allCpus = Math.max(
    tasks * (directives.read('cpus-per-task', count) ?? 1),
    allGpus * (directives.read('cpus-per-gpu', count) ?? 0),
    nodes * (directives.read('mincpus', count) ?? 0),
  );

  const shares = own.ranks === undefined ? 1 : tasks;
  const cpus = own.cpus ?? Math.ceil(allCpus / shares);
  const gpus = own.gpus ?? Math.ceil(allGpus / shares);
  const memoryBytes =
    own.memoryBytes ??
    memoryOf(directives, { mem: nodes / shares, 'mem-per-cpu': cpus, 'mem-per-gpu': gpus }, notify);

  if (nodes > 1 && own.ranks === undefined) {
    notify(
      (directives.get('nodes') ?? directives.get('ntasks-per-node'))?.line,
      `It asks for ${nodes} nodes, and runs on one machine with all ${cpus} CPUs. \`submit --tasks ${tasks}\` runs the script once for each rank, and those may span nodes.`,
    );
  }
  const exclusive = directives.get('exclusive');
  if (exclusive)
    notify(
      exclusive.line,
      '--exclusive is ignored: a task gets the CPUs that it asks for, and no whole node.',
    );
  if (own.ranks !== undefined) return { cpus, gpus, memoryBytes, copies: 1, nodes: 1, stepCpus: cpus };
  return { cpus, gpus, memoryBytes, copies: tasks, nodes, stepCpus: Math.max(cpus, allCpus) };
}

function fewestNodes(text: string): number {
  const [, fewest] = /^(\d+)(?:[-,:]\d+)*$/.exec(text) ?? [];
  return count(fewest ?? '');
}

/** Splits a --gres value into GPU requests: "gpu:a100:2,gpu" gives "a100:2" and "1". */
function gpusAmong(gres: string): string[] {
  if (/^none$/i.test(gres)) return [];
  return gres.split(',').map((resource) => {
    const [name, ...rest] = resource.replace(/^gres[:/]/, '').split(':');
    if (name !== 'gpu')
      throw new InvalidArgumentError(
        `Only gpu is supported. Remove ${name}, or ask for a tag with #INTERTIE --needs.`,
      );
    return (/^\d+$/.test(rest.at(-1) ?? '') ? rest : [...rest, '1']).join(':');
  });
}

/** `units` gives the multiplier of each memory directive, such as the number of CPUs for --mem-per-cpu. */
function memoryOf(directives: Directives, units: Record<string, number>, notify: Notify): number | undefined {
  const [given, other] = Object.keys(units).flatMap((name) => directives.get(name) ?? []);
  if (!given) return undefined;
  const { name } = given.option;
  if (other)
    throw new LineError(other.line, `--${name} and --${other.option.name} contradict each other. Keep one.`);
  const bytes = directives.read(name, size) ?? 0;
  if (bytes === 0)
    notify(given.line, `--${name}=0 reserves no memory here, and not a whole node's. Give a size.`);
  return Math.ceil(bytes * (units[name] ?? 1)) || undefined;
}
