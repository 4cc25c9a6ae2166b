// The variables that each scheduler would set. Each value is a word of shell, which the launcher expands.
import { quoted } from '@intertie/common';
import { VARIABLE_BY_SBATCH_OPTION } from '@intertie/core';
import type { JobOptions } from '../arguments/job-options.ts';
import type { ArrayShape } from './array-shape.ts';
import type { Directives } from './directives.ts';
import type { Resources } from './resources.ts';
import type { Scheduler } from './schedulers.ts';

export type Variables = Record<string, string | number>;

export interface JobDescription {
  name: string;
  array: ArrayShape | undefined;
  resources: Resources;
  directives: Directives;
  /** The options of the command line and of #INTERTIE lines. */
  own: JobOptions;
}

const HOST = '$(command -p uname -n)';

/** A job gets each of these options unchanged in a variable, but only if the option was given. */
const VARIABLE_BY_OPTION = {
  ...VARIABLE_BY_SBATCH_OPTION,
  account: 'SLURM_JOB_ACCOUNT',
  partition: 'SLURM_JOB_PARTITION',
  qos: 'SLURM_JOB_QOS',
  reservation: 'SLURM_JOB_RESERVATION',
};

export function variablesOf(scheduler: Scheduler, job: JobDescription): Variables {
  return { slurm: slurmVariables, pbs: pbsVariables, 'grid-engine': gridEngineVariables }[scheduler](job);
}

function slurmVariables(job: JobDescription): Variables {
  const { name, array, resources, own } = job;
  const { cpus, gpus, copies, nodes } = resources;
  return {
    SLURM_JOB_ID: array
      ? `$INTERTIE_JOB_ID$(printf %0${array.indexDigits}d "$INTERTIE_TASK_INDEX")`
      : '$INTERTIE_JOB_ID',
    SLURM_JOBID: '$SLURM_JOB_ID',
    SLURM_JOB_NAME: quoted(name),
    SLURM_JOB_USER: '$USER',
    SLURM_JOB_UID: '$(command -p id -u)',
    SLURM_JOB_GID: '$(command -p id -g)',
    SLURM_CLUSTER_NAME: '$INTERTIE_SITE',
    SLURM_JOB_PARTITION: '$INTERTIE_SITE',
    SLURM_SUBMIT_DIR: '$PWD',
    SLURM_TMPDIR: '$TMPDIR',
    SLURM_TASK_PID: '$$',
    SLURM_PROCID: `\${INTERTIE_RANK:-0}`,
    SLURM_LOCALID: '$SLURM_PROCID',
    SLURM_GTIDS: '$SLURM_PROCID',
    // A rank sees only its own share of a node.
    SLURM_CPUS_ON_NODE: Math.ceil(cpus / nodes),
    SLURM_NNODES: nodes,
    SLURM_JOB_NUM_NODES: nodes,
    SLURM_NODEID: 0,
    // An MPI launcher starts its processes where these say, so they describe the one real machine.
    SLURM_NODELIST: 'localhost',
    SLURM_JOB_NODELIST: 'localhost',
    SLURM_TASKS_PER_NODE: own.ranks ?? copies,
    SLURM_JOB_CPUS_PER_NODE: cpus,
    SLURMD_NODENAME: HOST,
    SLURM_SUBMIT_HOST: '$SLURMD_NODENAME',
    ...(gpus && { SLURM_GPUS_ON_NODE: Math.ceil(gpus / nodes), SLURM_JOB_GPUS: '$CUDA_VISIBLE_DEVICES' }),
    ...onRequestVariables(job),
    ...(array && {
      SLURM_ARRAY_JOB_ID: '$INTERTIE_JOB_ID',
      SLURM_ARRAY_TASK_ID: '$INTERTIE_TASK_INDEX',
      SLURM_ARRAY_TASK_COUNT: array.count,
      SLURM_ARRAY_TASK_MIN: array.min,
      SLURM_ARRAY_TASK_MAX: array.max,
      SLURM_ARRAY_TASK_STEP: array.step,
    }),
  };
}

/** Slurm sets these only for a job that asks, and scripts rely on that: ${SLURM_CPUS_PER_TASK:-8}. */
function onRequestVariables({ directives, resources, own }: JobDescription): Variables {
  const { cpus, gpus, memoryBytes = 0, copies, nodes } = resources;
  const has = (...names: string[]): boolean => names.some((name) => directives.get(name));
  const tasks = own.ranks ?? copies;
  const memoryOfEach = (shares: number): number =>
    Math.floor(Math.ceil(memoryBytes / 2 ** 20) / Math.max(1, shares));
  const echoed = Object.entries(VARIABLE_BY_OPTION).flatMap(([option, variable]) => {
    const value = directives.get(option)?.value;
    return value ? [[variable, quoted(value)]] : [];
  });
  const cpusPerTask = own.cpus
    ? Math.max(1, Math.floor(cpus / copies))
    : directives.read('cpus-per-task', Number);
  return {
    ...Object.fromEntries(echoed),
    ...(own.gpus && { SLURM_GPUS: gpus }),
    ...((own.ranks || has('ntasks', 'ntasks-per-node', 'ntasks-per-gpu')) && {
      SLURM_NTASKS: tasks,
      SLURM_NPROCS: tasks,
    }),
    ...(cpusPerTask && { SLURM_CPUS_PER_TASK: cpusPerTask }),
    ...(memoryBytes && (own.memoryBytes || has('mem')) && { SLURM_MEM_PER_NODE: memoryOfEach(nodes) }),
    ...(memoryBytes && has('mem-per-cpu') && { SLURM_MEM_PER_CPU: memoryOfEach(cpus) }),
    ...(memoryBytes && has('mem-per-gpu') && { SLURM_MEM_PER_GPU: memoryOfEach(gpus) }),
  };
}

/** Returns the variables of both PBS Professional and Torque. */
function pbsVariables({ name, array, resources, directives }: JobDescription): Variables {
  const { cpus, copies, nodes } = resources;
  const threads =
    directives.get('cpus-per-task')?.written?.includes('ompthreads') &&
    directives.read('cpus-per-task', Number);
  return {
    PBS_JOBID: `"$INTERTIE_JOB_ID${array ? '[$INTERTIE_TASK_INDEX]' : ''}.$INTERTIE_SITE"`,
    PBS_JOBNAME: quoted(name),
    PBS_ENVIRONMENT: 'PBS_BATCH',
    PBS_QUEUE: '$INTERTIE_SITE',
    PBS_O_QUEUE: '$PBS_QUEUE',
    PBS_O_WORKDIR: '$PWD',
    PBS_O_HOME: '$HOME',
    PBS_O_HOST: HOST,
    PBS_O_LOGNAME: '$USER',
    PBS_O_PATH: '$PATH',
    PBS_NODEFILE: tempFileWith('nodes', 'localhost', copies),
    PBS_NODENUM: 0,
    PBS_NUM_NODES: nodes,
    PBS_NUM_PPN: Math.ceil(cpus / nodes),
    PBS_NP: cpus,
    NCPUS: threads || Math.ceil(cpus / nodes),
    ...(threads && { OMP_NUM_THREADS: threads }),
    ...(array && {
      PBS_ARRAY_ID: '"$INTERTIE_JOB_ID[].$INTERTIE_SITE"',
      PBS_ARRAY_INDEX: '$INTERTIE_TASK_INDEX',
      PBS_ARRAYID: '$INTERTIE_TASK_INDEX',
    }),
  };
}

function gridEngineVariables({ name, array, resources: { cpus } }: JobDescription): Variables {
  return {
    JOB_ID: '$INTERTIE_JOB_ID',
    JOB_NAME: quoted(name),
    REQUEST: '$JOB_NAME',
    QUEUE: '$INTERTIE_SITE',
    ENVIRONMENT: 'BATCH',
    RESTARTED: 0,
    HOSTNAME: HOST,
    TMP: '$TMPDIR',
    NSLOTS: cpus,
    NHOSTS: 1,
    NQUEUES: 1,
    PE_HOSTFILE: tempFileWith('hosts', `localhost ${cpus} intertie UNDEFINED`, 1),
    SGE_O_WORKDIR: '$PWD',
    SGE_CWD_PATH: '$PWD',
    SGE_O_HOME: '$HOME',
    SGE_O_HOST: '$HOSTNAME',
    SGE_O_LOGNAME: '$USER',
    SGE_O_PATH: '$PATH',
    // Outside an array, Grid Engine sets each of these to the literal word "undefined".
    SGE_TASK_ID: array ? '$INTERTIE_TASK_INDEX' : 'undefined',
    SGE_TASK_FIRST: array?.min ?? 'undefined',
    SGE_TASK_LAST: array?.end ?? 'undefined',
    SGE_TASK_STEPSIZE: array?.step ?? 'undefined',
  };
}

/** Shell code that writes `line` to a file `count` times, and expands to the file's path. */
function tempFileWith(name: string, line: string, count: number): string {
  const path = `"$TMPDIR/.intertie-${name}"`;
  return `$(command -p yes '${line}' 2>/dev/null | command -p head -n ${count} >${path}; echo ${path})`;
}
