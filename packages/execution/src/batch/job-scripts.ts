// What runs on the compute nodes. It needs a POSIX shell, GNU coreutils, grep, find, xargs, sed, ldd and setsid.
// A traced task also needs the programs in tracing/probe.ts.
// A job creates the file at `notifyPath` after each record, so that the gateway need not read every directory.
import { constants } from 'node:os';
import { ABI_PROBE, quoted } from '@intertie/common';
import type { Attempt } from '../attempt/attempt.ts';
import { FINISH_INPUTS } from '../inputs/large-inputs.ts';
import { GRACE_SECONDS, hundredthsSince, STOP_REQUEST } from '../scripts/background.ts';
import { TERMINATED } from '../scripts/command.ts';
import { wrapperScript } from '../scripts/wrapper.ts';
import type { AttemptFile } from '../spool/attempt-dir.ts';
import { BOOT_ID_PATH } from '../spool/reboot.ts';
import type { BatchSystem } from './batch-system.ts';

/**
 * Asks a job's wrapper to kill its task at once. A batch system may take SIGKILL for a cancel, which has a grace
 * period. The signal is given as a number, because not every cancel command knows its name.
 */
export const KILL_REQUEST = String(constants.signals.SIGWINCH);
export const SIGNALS = { cancel: undefined, stop: STOP_REQUEST, kill: KILL_REQUEST };

const HOLD_POLL_MS = 200;

/** The script that is submitted. A guest's is a placeholder, which holds its place until the file `go` appears. */
export function batchScript({ launch, dir }: Attempt, notifyPath: string, holdMs: number): string {
  const file = (part: AttemptFile): string => quoted(dir.path(part));
  const hold = `: >${file('holding')} && : >${quoted(notifyPath)} || exit
left=${Math.ceil(holdMs / HOLD_POLL_MS)}
until [ -e ${file('go')} ]; do
  [ $((left -= 1)) -gt 0 ] && [ -e ${file('holding')} ] && [ ! -e ${file('claim')} ] || exit 0
  sleep ${HOLD_POLL_MS / 1000}
done
`;
  return `#!/bin/sh\n${launch.guest ? hold : ''}exec /bin/sh ${file('wrapper')}\n`;
}

/** The scripts in the attempt's directory. `launcher` is the line of shell that starts the task, or one rank of it. */
export function nodeScripts(
  { launch, dir }: Attempt,
  notifyPath: string,
  system: BatchSystem,
  launcher: string,
  spansNodes: boolean,
): Partial<Record<AttemptFile, string>> {
  const file = (part: AttemptFile): string => quoted(dir.path(part));
  const { timeLimitMs, needs } = launch;
  // The task gets none of the batch system's variables, which would tell it about the cluster.
  const run = (variables: string): string =>
    supervised(`env -i PATH="$PATH" ${variables} ${launcher}`, timeLimitMs);
  const wrapper = (start: string): string => `trap '' TERM
start() {
  echo "${system.nodeList}" >${file('node')}
  cat ${BOOT_ID_PATH} >${file('boot')}
  (${ABI_PROBE}) >${file('abi')}
  : >${quoted(notifyPath)}
  ${FINISH_INPUTS} || return
  ${start}
  return $code
}
${wrapperScript(dir, 'start', launch)}: >${file('over')} && : >${quoted(notifyPath)}
read -r code _ <${file('exit')}
exit $code
`;
  if (!spansNodes) return { wrapper: wrapper(run('')) };

  const shell = system.rankShell(launch, dir);
  const kept = shell.keptVariables.map((name) => `${name}="$${name}"`).join(' ');
  const exitPastLimit = (timeLimitMs: number): string => `read -r now _ </proc/uptime
[ $((${hundredthsSince('began')})) -lt ${Math.floor(timeLimitMs / 10)} ] || exit 0
`;
  // A rank that was stopped hides its failure, or the batch system would kill the others within their grace period.
  const rank = `read -r began _ </proc/uptime
${run(`${kept} INTERTIE_RANK=${shell.rank} INTERTIE_RANKS=${needs.ranks} INTERTIE_HOSTS="${shell.hosts}"`)}
[ $code = 0 ] || (set -C; echo $code >${file('failed-rank')}) 2>/dev/null
[ -z "$signalled" ] && [ ! -e ${file('stopped')} ] || exit 0
${timeLimitMs === undefined ? '' : exitPastLimit(timeLimitMs)}exit $code
`;
  // The batch system would report the signal with which it ended the other ranks, and not the failure.
  const firstFailure = `[ ! -s ${file('failed-rank')} ] || read -r code <${file('failed-rank')}`;
  return { wrapper: wrapper(`${shell.start}\n  ${firstFailure}`), rank };
}

/**
 * Shell that runs a task and kills it once its grace is over. It sets `code`, and `signalled` if the task was stopped.
 * A batch system may signal the task before this shell. It sends SIGCONT first, so after that the shell waits a second.
 * With no sandbox, what is left of the task's process group would hold the logs open.
 */
function supervised(task: string, timeLimitMs: number | undefined): string {
  const killAfterSeconds = timeLimitMs === undefined ? 0 : timeLimitMs / 1000 + GRACE_SECONDS;
  // A stop request reaches only this shell's process group. The task's is led by timeout, or by one of its descendants.
  // The request is passed on repeatedly, because a timer that has only just started can miss it.
  return `with_descendants() {
    for pid; do echo $pid; with_descendants $(grep -lE "\\) . $pid " /proc/[0-9]*/stat | cut -d/ -f3); done
  }
  pass_on() {
    task=$!
    kill -s TERM $task
    (while kill -0 $task; do
      for group in $(with_descendants $task); do kill -s ${STOP_REQUEST} -- -$group; done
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
