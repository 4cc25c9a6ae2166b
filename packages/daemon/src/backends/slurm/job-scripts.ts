// What runs on the compute nodes. It needs a POSIX shell, GNU coreutils, sed and bubblewrap.

import { quoted } from '@intertie/api';
import { type Launch, perRank } from '@intertie/core';
import type { AttemptDir, Part } from '../task/attempt-dir.ts';
import { BOOT_ID_PATH } from '../task/reboot.ts';
import { gpuOptions, type Supervisor } from '../task/sandbox.ts';
import { wrapperScript } from '../task/scripts.ts';
import { holdMs } from './job-options.ts';

const HOLD_POLL_MS = 200;
const PMI_VARIABLES = ['PMI_FD', 'PMI_RANK', 'PMI_SIZE', 'PMI_JOBID'];
/** These name the site's nodes, and are shown only if the task could not begin. Our stand-in for srun prints none of them. */
const SLURMS_OWN_LINE = '^(slurmstepd[^ ]*: |srun: (error: |Job step |Terminating |[Ff]orc|got SIG|launch.))';
/** Named from the job's directory, since sed has no quoting for a path. */
const SRUN_LOG: Part = 'srun-log';

/** Slurm says which GPUs are the job's only once it runs. */
export const GPU_OPTIONS = `$(for gpu in $(echo "\${SLURM_STEP_GPUS:-$SLURM_JOB_GPUS}" | tr , ' '); do echo ${gpuOptions(['$gpu'])}; done)`;

export const UNDER_SLURM: Supervisor = { shell: '/bin/sh', limitsSysv: false };

export interface JobPaths {
  dir: AttemptDir;
  /** Made whenever the directory has news, so that the gateway need not look into all of them. */
  signalPath: string;
}

/** What sbatch is given. It has no directives, and none of a user's text. A guest's is a placeholder until `go`. */
export function batchScript(launch: Launch, { dir, signalPath }: JobPaths): string {
  const file = (part: Part): string => quoted(dir.path(part));
  const hold = `: >${file('holding')} && : >${quoted(signalPath)} || exit
left=${Math.ceil(holdMs(launch) / HOLD_POLL_MS)}
until [ -e ${file('go')} ]; do
  [ $((left -= 1)) -gt 0 ] && [ -e ${file('holding')} ] && [ ! -e ${file('claim')} ] || exit 0
  sleep ${HOLD_POLL_MS / 1000}
done
`;
  return `#!/bin/sh\n${launch.guest ? hold : ''}exec /bin/sh ${file('wrapper')}\n`;
}

export interface Start {
  /** The line of shell that starts the task, or one rank of it. */
  launcher: string;
  sandboxed: boolean;
  spansNodes: boolean;
  /** Ranks that span nodes get a line to Slurm's process manager, which MPI needs. */
  usesPmi: boolean;
}

/** The task gets none of Slurm's variables, which would tell it of the cluster. */
export function nodeScripts(
  launch: Launch,
  { dir, signalPath }: JobPaths,
  start: Start,
): Partial<Record<Part, string>> {
  const file = (part: Part): string => quoted(dir.path(part));
  const passed = [
    'PATH',
    ...(start.sandboxed ? [] : ['CUDA_VISIBLE_DEVICES']),
    ...(start.usesPmi ? PMI_VARIABLES : []),
  ];
  const cleanly = `env -i ${passed.map((name) => `${name}="$${name}"`).join(' ')}`;
  const { ranks } = launch.needs;
  // timeout leads a process group. With no sandbox, what is left of that would hold the logs open.
  const run = (variables: string): string =>
    `{ timeout -s KILL ${(launch.timeLimitMs ?? 0) / 1000} ${cleanly} ${variables} ${start.launcher} <&5 5<&- & } 5<&0
  wait $!
  code=$?
  kill -s KILL -- -$! 2>/dev/null`;

  // srun would report the signal with which it ended the other ranks, and not the failure.
  const onSeveral = `export HOSTS="$(sinfo -hN -p "$SLURM_JOB_PARTITION" -n "$SLURM_JOB_NODELIST" -o %o | paste -sd ,)"
  { code=$({
    { srun --quiet --kill-on-bad-exit --export=ALL --input=0 --mpi=${start.usesPmi ? 'pmi2' : 'none'} --ntasks=${ranks} --cpus-per-task=${perRank(launch.needs).cpus} /bin/sh ${file('rank')} 2>&1 >&6 6>&- 7>&-; echo $? >&7; } |
      stdbuf -oL sed -E -e ${quoted(`/${SLURMS_OWN_LINE}/{w ${SRUN_LOG}`)} -e 'd;}' >&2
  } 7>&1); } 6>&1
  [ -s ${file('ready')} ] || cat ${file(SRUN_LOG)} >&2
  [ ! -s ${file('failed-rank')} ] || read -r code <${file('failed-rank')}`;
  const rank = `${run(`INTERTIE_RANK=$SLURM_PROCID INTERTIE_RANKS=${ranks} INTERTIE_HOSTS="$HOSTS"`)}
[ $code = 0 ] || (set -C; echo $code >${file('failed-rank')}) 2>/dev/null
exit $code
`;
  const wrapper = `start() {
  echo "$SLURM_JOB_NODELIST" >${file('node')}
  cat ${BOOT_ID_PATH} >${file('boot')}
  : >${quoted(signalPath)}
  ${start.spansNodes ? onSeveral : run('')}
  return $code
}
${wrapperScript(dir, 'start', launch)}: >${file('over')} && : >${quoted(signalPath)}
read -r code _ <${file('exit')}
exit $code
`;
  return start.spansNodes ? { wrapper, rank } : { wrapper };
}
