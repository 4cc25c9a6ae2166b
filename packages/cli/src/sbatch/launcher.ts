// The script is started by a launcher that travels with it, so no back end needs to know of sbatch.

import { quoted } from '@intertie/api';
import type { ArrayShape } from './array-shape.ts';
import type { Resources } from './resources.ts';

export const SUPPORT_DIR = '.intertie';

export interface LauncherSettings {
  name: string;
  /** The script's first line. */
  shebang: string;
  array: ArrayShape | undefined;
  resources: Resources;
  /** With --tasks, how many times the script runs side by side. */
  ranks: number | undefined;
  mergesStderr: boolean;
}

/** The variables that Slurm would set. Each value is a word of shell, which the launcher expands. */
export function slurmVariables({
  name,
  array,
  resources,
  ranks,
}: LauncherSettings): Record<string, string | number> {
  const { cpus, gpus, mem, copies } = resources;
  const tasks = ranks ?? copies;
  const mebibytes = Math.ceil((mem ?? 0) / 2 ** 20);
  return {
    SLURM_JOB_ID: array
      ? `$INTERTIE_JOB_ID$(printf %0${array.indexDigits}d "$INTERTIE_TASK_INDEX")`
      : '$INTERTIE_JOB_ID',
    SLURM_JOBID: '$SLURM_JOB_ID',
    SLURM_JOB_NAME: quoted(name),
    SLURM_CLUSTER_NAME: '$INTERTIE_SITE',
    SLURM_SUBMIT_DIR: '$PWD',
    SLURM_TMPDIR: '$TMPDIR',
    SLURM_NTASKS: tasks,
    SLURM_NPROCS: tasks,
    SLURM_PROCID: `\${INTERTIE_RANK:-0}`,
    SLURM_LOCALID: '$SLURM_PROCID',
    SLURM_CPUS_PER_TASK: Math.max(1, Math.floor(cpus / copies)),
    // A rank knows of no share of a node but its own.
    SLURM_CPUS_ON_NODE: cpus,
    SLURM_JOB_CPUS_PER_NODE: cpus,
    SLURM_NNODES: 1,
    SLURM_JOB_NUM_NODES: 1,
    SLURM_NODEID: 0,
    // An MPI launcher that sees a job id insists on these as well.
    SLURM_NODELIST: 'localhost',
    SLURM_JOB_NODELIST: 'localhost',
    SLURM_TASKS_PER_NODE: tasks,
    SLURM_NTASKS_PER_NODE: tasks,
    SLURMD_NODENAME: '$(command -p uname -n)',
    ...(mem && { SLURM_MEM_PER_NODE: mebibytes, SLURM_MEM_PER_CPU: Math.floor(mebibytes / cpus) }),
    ...(mem && gpus && { SLURM_MEM_PER_GPU: Math.floor(mebibytes / gpus) }),
    ...(gpus && { SLURM_GPUS: gpus, SLURM_GPUS_ON_NODE: gpus }),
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

/** Its arguments are the script and the script's own. */
export function launcherScript(launch: LauncherSettings): string {
  const variables = Object.entries(slurmVariables(launch)).map(([name, value]) => `${name}=${value}`);
  return `#!/bin/sh
${launch.mergesStderr ? 'exec 2>&1\n' : ''}set -a
${variables.join('\n')}
PATH=$PWD/${SUPPORT_DIR}/bin:$PATH
# Or MPICH would start its processes through srun.
HYDRA_LAUNCHER=\${HYDRA_LAUNCHER:-fork}
exec ${withoutLogin(launch.shebang)}"$@"
`;
}

/** A login shell is asked for to get `module`. Here it would reset PATH, and so undo the tags' set-up. */
function withoutLogin(shebang: string): string {
  const [, shell, flags] = /^#!\s*(\S*sh)\s+(--login|-[a-km-z]*l[a-z]*)\s*$/.exec(shebang) ?? [];
  if (!shell || !flags) return '';
  const others = flags.replace(/^--login$|^-l$|l/, '');
  return `${quoted(shell)} ${others && `${others} `}`;
}
