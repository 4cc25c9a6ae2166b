// What runs on the compute nodes. It needs a POSIX shell, GNU coreutils, grep, find, sed, setsid and bubblewrap.

import { constants } from 'node:os';
import { quoted } from '@intertie/common';
import { type Launch, perRank } from '@intertie/core';
import { FINISH_INPUTS } from '../../inputs/large-inputs.ts';
import type { Gpus } from '../../runtime/runtime.ts';
import { GRACE_SECONDS, hundredthsSince, STOP_REQUEST } from '../../scripts/background.ts';
import { TERMINATED } from '../../scripts/command.ts';
import { wrapperScript } from '../../scripts/wrapper.ts';
import type { AttemptDir, AttemptFile } from '../../spool/attempt-dir.ts';
import { BOOT_ID_PATH } from '../../spool/reboot.ts';
import { holdMs } from './job-options.ts';

/**
 * Asks a job's wrapper to kill its task at once. Slurm would take SIGKILL for a cancel, which has a grace.
 * It is a number because scancel does not know the name.
 */
export const KILL_REQUEST = String(constants.signals.SIGWINCH);

const HOLD_POLL_MS = 200;
const PMI_VARIABLES = ['PMI_FD', 'PMI_RANK', 'PMI_SIZE', 'PMI_JOBID'];
/** These name the site's nodes, and are shown only if the task could not begin. Our stand-in for srun prints none of them. */
const SLURMS_OWN_LINE = '^(slurmstepd[^ ]*: |srun: (error: |Job step |Terminating |[Ff]orc|got SIG|launch.))';
/** Named from the job's directory, since sed has no quoting for a path. */
const SRUN_LOG: AttemptFile = 'srun-log';

/** Slurm says which GPUs are the job's only once it runs. */
// biome-ignore lint/suspicious/noTemplateCurlyInString: it is shell.
export const JOB_GPUS: Gpus = { listedBy: '${SLURM_STEP_GPUS:-$SLURM_JOB_GPUS}' };

export interface JobPaths {
  dir: AttemptDir;
  /** Made whenever the directory has news, so that the gateway need not look into all of them. */
  signalPath: string;
}

/** What sbatch is given. It has no directives, and none of a user's text. A guest's is a placeholder until `go`. */
export function batchScript(launch: Launch, { dir, signalPath }: JobPaths): string {
  const file = (part: AttemptFile): string => quoted(dir.path(part));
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
  spansNodes: boolean;
  /** Ranks that span nodes get a line to Slurm's process manager, which MPI needs. */
  usesPmi: boolean;
}

/** The task gets none of Slurm's variables, which would tell it of the cluster. */
export function nodeScripts(
  launch: Launch,
  { dir, signalPath }: JobPaths,
  start: Start,
): Partial<Record<AttemptFile, string>> {
  const file = (part: AttemptFile): string => quoted(dir.path(part));
  const passed = ['PATH', ...(start.usesPmi ? PMI_VARIABLES : [])];
  const cleanly = `env -i ${passed.map((name) => `${name}="$${name}"`).join(' ')}`;
  const { ranks } = launch.needs;
  const { timeLimitMs } = launch;
  const run = (variables: string): string =>
    supervised(`${cleanly} ${variables} ${start.launcher}`, timeLimitMs);

  // srun would report the signal with which it ended the other ranks, and not the failure.
  const onSeveral = `export HOSTS="$(sinfo -hN -p "$SLURM_JOB_PARTITION" -n "$SLURM_JOB_NODELIST" -o %o | paste -sd ,)"
  { code=$({
    { srun --quiet --kill-on-bad-exit --export=ALL --input=0 --mpi=${start.usesPmi ? 'pmi2' : 'none'} --ntasks=${ranks} --cpus-per-task=${perRank(launch.needs).cpus} /bin/sh ${file('rank')} 2>&1 >&6 6>&- 7>&-; echo $? >&7; } |
      stdbuf -oL sed -E -e ${quoted(`/${SLURMS_OWN_LINE}/{w ${SRUN_LOG}`)} -e 'd;}' >&2
  } 7>&1); } 6>&1
  [ -s ${file('ready')} ] || cat ${file(SRUN_LOG)} >&2
  [ ! -s ${file('failed-rank')} ] || read -r code <${file('failed-rank')}`;
  const exitPastLimit = (limitMs: number): string => `read -r now _ </proc/uptime
[ $((${hundredthsSince('began')})) -lt ${Math.floor(limitMs / 10)} ] || exit 0
`;
  // A rank that was stopped hides its failure from srun, which would kill the others in the middle of their grace.
  const rank = `read -r began _ </proc/uptime
${run(`INTERTIE_RANK=$SLURM_PROCID INTERTIE_RANKS=${ranks} INTERTIE_HOSTS="$HOSTS"`)}
[ $code = 0 ] || (set -C; echo $code >${file('failed-rank')}) 2>/dev/null
[ -z "$signalled" ] && [ ! -e ${file('stopped')} ] || exit 0
${timeLimitMs === undefined ? '' : exitPastLimit(timeLimitMs)}exit $code
`;
  const wrapper = `trap '' TERM
start() {
  echo "$SLURM_JOB_NODELIST" >${file('node')}
  cat ${BOOT_ID_PATH} >${file('boot')}
  : >${quoted(signalPath)}
  ${FINISH_INPUTS} || return
  ${start.spansNodes ? onSeveral : run('')}
  return $code
}
${wrapperScript(dir, 'start', launch)}: >${file('over')} && : >${quoted(signalPath)}
read -r code _ <${file('exit')}
exit $code
`;
  return start.spansNodes ? { wrapper, rank } : { wrapper };
}

/**
 * Shell that runs a task and kills it once its grace is over. It sets `code`, and `signalled` if the task was stopped.
 * Slurm may signal the task before this shell, but always sends SIGCONT first, so after that an exit is not trusted at once.
 * With no sandbox, what is left of the task's process group would hold the logs open.
 */
function supervised(task: string, timeLimitMs: number | undefined): string {
  const killAfterSeconds = timeLimitMs === undefined ? 0 : timeLimitMs / 1000 + GRACE_SECONDS;
  // Slurm sends a stop request only to this shell's process group. The task's is led by timeout, or by bubblewrap's child.
  // It is repeated, since a timer that has only just started can miss it.
  return `child_of() { grep -lE "\\) . $1 " /proc/[0-9]*/stat | cut -d/ -f3; }
  pass_on() {
    task=$!
    kill -s TERM $task
    (while kill -0 $task; do
      for group in $task $(child_of $(child_of $task)); do kill -s ${STOP_REQUEST} -- -$group; done
      sleep 0.5
    done &)
  }
  signalled= continued= woken=
  trap 'woken=1 signalled=1' TERM
  trap 'woken=1 continued=1' CONT
  { setsid timeout --foreground -s KILL -k ${GRACE_SECONDS} ${killAfterSeconds} ${task} <&5 5<&- & } 5<&0
  trap 'woken=1 signalled=1; pass_on >/dev/null 2>&1' ${STOP_REQUEST}
  trap 'woken=1 signalled=1; kill -s KILL -- -$! 2>/dev/null' ${KILL_REQUEST}
  until wait $!; code=$?; [ $code -le 128 ] || [ -z "$woken" ]; do woken=; done
  [ -z "$continued" ] || [ -n "$signalled" ] || sleep 1
  trap '' TERM ${STOP_REQUEST} ${KILL_REQUEST}
  [ -z "$signalled" ] || code=${TERMINATED}
  kill -s KILL -- -$! 2>/dev/null`;
}
