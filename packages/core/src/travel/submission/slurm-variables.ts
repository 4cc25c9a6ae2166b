// The variables that sbatch and slurmd add to a job's environment. Tests compare them with those of real jobs.
import { pickBy } from 'es-toolkit';
import { type IndexRange, IndexSet, normaliseRanges } from '../../jobs/index-set.ts';
import { givenValue, type JobAllocation, mibIn } from './allocation.ts';
import type { SlurmConfig, WaitingJob } from './submission.ts';

type Variables = Record<string, string | number | false | undefined>;

/** sbatch copies each of these options into a variable, but only if the option was given. */
export const VARIABLE_BY_SBATCH_OPTION = {
  'cpus-per-gpu': 'SLURM_CPUS_PER_GPU',
  dependency: 'SLURM_JOB_DEPENDENCY',
  export: 'SLURM_EXPORT_ENV',
  gpus: 'SLURM_GPUS',
  'gpus-per-node': 'SLURM_GPUS_PER_NODE',
  'gpus-per-task': 'SLURM_GPUS_PER_TASK',
  'ntasks-per-core': 'SLURM_NTASKS_PER_CORE',
  'ntasks-per-gpu': 'SLURM_NTASKS_PER_GPU',
  'ntasks-per-node': 'SLURM_NTASKS_PER_NODE',
  'ntasks-per-socket': 'SLURM_NTASKS_PER_SOCKET',
  'threads-per-core': 'SLURM_THREADS_PER_CORE',
};

const PROTOCOL_BY_RELEASE: Record<string, number> = { '21.08': 9472, '22.05': 9728, '23.02': 9984 };
const SELECT_PLUGIN_IDS: Record<string, number> = {
  'select/cons_res': 101,
  'select/linear': 102,
  'select/cons_tres': 109,
};

/** Such as "22.05", which sorts as text. */
export function releaseOf(config: SlurmConfig): string {
  return (config.SLURM_VERSION ?? '').slice(0, 5);
}

/** "ada(1000)" gives both its parts. */
export function accountIn(field = ''): { name: string; id: number } {
  const [, name = '', id] = /^(.*)\((\d+)\)$/.exec(field) ?? [];
  return { name, id: Number(id) };
}

/** All but those that name the node, the process, the time or the GPUs. `indices` are those of --array. */
export function slurmVariables(
  job: WaitingJob,
  allocation: JobAllocation,
  indices: IndexRange[] | undefined,
): Record<string, string> {
  const variables = {
    ...fromSbatch(job),
    ...fromController(job),
    ...ofAllocation(job, allocation),
    ...(indices && ofArray(job, indices)),
    ...ofOlderReleases(job.config),
  };
  const set = Object.entries(pickBy(variables, (value) => value !== undefined && value !== false));
  return Object.fromEntries(set.map(([name, value]) => [name, String(value)]));
}

function fromSbatch({ inputs }: WaitingJob): Variables {
  const { options } = inputs;
  const echoed = Object.entries(VARIABLE_BY_SBATCH_OPTION).map(([option, variable]) => [
    variable,
    options[option],
  ]);
  const hint = options['threads-per-core'] ? undefined : options.hint;
  return {
    ...Object.fromEntries(echoed),
    SLURM_JOB_NAME: inputs.name,
    SLURM_PRIO_PROCESS: inputs.niceness,
    SLURM_SUBMIT_DIR: inputs.submitDir,
    SLURM_SUBMIT_HOST: inputs.submitHost,
    SLURM_CPUS_PER_TASK: options['cpus-per-task'],
    SLURM_DISTRIBUTION: options.distribution,
    SLURM_OPEN_MODE: options['open-mode']?.charAt(0).toLowerCase(),
    ...(!options.export?.includes(',') && { SLURM_EXPORT_ENV: undefined }),
    SLURM_GET_USER_ENV: options.export?.includes(',') && 1,
    SLURM_HINT: hint,
    ...(hint === 'nomultithread' && { SLURM_THREADS_PER_CORE: 1 }),
  };
}

function fromController({ task: { fields, restartCount }, config, inputs }: WaitingJob): Variables {
  const user = accountIn(fields.UserId);
  return {
    ENVIRONMENT: 'BATCH',
    TMPDIR: inputs.env.TMPDIR ?? '/tmp',
    SLURM_CONF: config.SLURM_CONF,
    SLURM_CLUSTER_NAME: config.ClusterName,
    SLURM_JOB_ID: fields.JobId,
    SLURM_JOBID: fields.JobId,
    SLURM_JOB_USER: user.name,
    SLURM_JOB_UID: user.id,
    SLURM_JOB_GID: accountIn(fields.GroupId).id,
    SLURM_JOB_PARTITION: fields.Partition?.split(',')[0],
    SLURM_JOB_ACCOUNT: givenValue(fields.Account),
    SLURM_JOB_QOS: givenValue(fields.QOS),
    SLURM_JOB_RESERVATION: givenValue(fields.Reservation),
    SLURM_RESTART_COUNT: restartCount > 0 && restartCount,
  };
}

function ofAllocation(
  { task: { fields }, inputs: { options } }: WaitingJob,
  allocation: JobAllocation,
): Variables {
  const { cpus, gpus } = allocation;
  const tasks = options.ntasks ?? options['ntasks-per-node'];
  return {
    SLURM_NNODES: 1,
    SLURM_JOB_NUM_NODES: 1,
    SLURM_NODEID: 0,
    SLURM_PROCID: 0,
    SLURM_LOCALID: 0,
    SLURM_GTIDS: 0,
    SLURM_TOPOLOGY_ADDR_PATTERN: 'node',
    SLURM_CPUS_ON_NODE: cpus,
    SLURM_JOB_CPUS_PER_NODE: cpus,
    SLURM_NTASKS: tasks,
    SLURM_NPROCS: tasks,
    SLURM_TASKS_PER_NODE: tasks ?? Math.floor(cpus / Number(options['cpus-per-task'] ?? 1)),
    SLURM_GPUS_ON_NODE: gpus > 0 && gpus,
    SLURM_MEM_PER_NODE: mibIn(fields.MinMemoryNode) || undefined,
    SLURM_MEM_PER_CPU: !options['mem-per-gpu'] && (mibIn(fields.MinMemoryCPU) || undefined),
    SLURM_MEM_PER_GPU: mibIn(options['mem-per-gpu']) || undefined,
  };
}

function ofArray({ task: { fields }, inputs: { options } }: WaitingJob, ranges: IndexRange[]): Variables {
  const indices = new IndexSet(normaliseRanges(ranges));
  return {
    SLURM_ARRAY_JOB_ID: fields.ArrayJobId,
    SLURM_ARRAY_TASK_ID: fields.ArrayTaskId,
    SLURM_ARRAY_TASK_COUNT: indices.size,
    SLURM_ARRAY_TASK_MIN: indices.at(0),
    SLURM_ARRAY_TASK_MAX: indices.at(indices.size - 1),
    // Slurm takes the first step that is written.
    SLURM_ARRAY_TASK_STEP: Number(/(?<=:)\d+/.exec(options.array ?? '') ?? 1),
  };
}

function ofOlderReleases(config: SlurmConfig): Variables {
  const protocol = PROTOCOL_BY_RELEASE[releaseOf(config)];
  if (protocol === undefined) return {};
  const address = /([^()]*)\)?$/.exec(config['SlurmctldHost[0]'] ?? '')?.[1];
  const port = Number.parseInt(config.SlurmctldPort ?? '', 10);
  const plugin = SELECT_PLUGIN_IDS[config.SelectType ?? ''];
  return {
    SLURM_NODE_ALIASES: '(null)',
    SLURM_WORKING_CLUSTER: [config.ClusterName, address, port, protocol, plugin].join(':'),
  };
}
