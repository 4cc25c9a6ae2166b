// Plain POSIX shell, so that a task records how it ended with no daemon and no Node.js alive.
import { dirname } from 'node:path';
import { quoted } from '@intertie/common';
import type { Launch } from '@intertie/core';
import type { AttemptDir, Part } from '../spool/attempt-dir.ts';
import { afterCommand, type Background, beforeSetup, stopTimer } from './background.ts';

export const TASK_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
/** How a shell reports a death by SIGTERM. */
export const TERMINATED = 143;

/**
 * Runs outside the sandbox. It starts `launcher`, a line of shell, only if it wins the claim, so
 * running it twice is safe. Logs pass through pipes, or `echo >/dev/stderr` would empty them.
 */
export function wrapperScript(
  dir: AttemptDir,
  launcher: string,
  { interactive, atMostOnce }: Pick<Launch, 'interactive' | 'atMostOnce'>,
): string {
  const file = (part: Part): string => quoted(dir.path(part));
  // A log that was cut short is removed, which works on a full disk too, and so is known to be.
  const keep = (log: 'stdout' | 'stderr'): string => `cat >${file(log)} || rm -f ${file(log)}`;
  // A file, and not a pipe, since it may be written on another machine. tail reads on until the loop has ended.
  const feed = `(
    until [ -e ${file('stdin-closed')} ] || [ -e ${file('exit')} ] || [ ! -e ${file('stdin')} ]; do sleep 0.1; done >/dev/null &
    tail -c +1 -s 0.05 --pid=$! -f ${file('stdin')} &
    wait
  ) 2>/dev/null 4>&- | `;
  // With no claim, or with an exit code and no `ready`, the task counts as never started.
  const syncClaim = atMostOnce
    ? `sync ${quoted(dir.path('claim'), dir.root, dirname(dir.root))} 2>&1 && `
    : '';
  const syncReady = atMostOnce ? `sync ${file('ready')} ${quoted(dir.root)} 2>/dev/null\n    ` : '';
  return `read -r since _ </proc/uptime
set -C
echo "$$ $since" >${file('claim')} || exit 0
set +C
{
  ${interactive ? feed : ''}{
    ${syncClaim}${launcher} 2>&1 >&4 4>&-
    code=$?
    ${syncReady}read -r until _ </proc/uptime
    echo "$code $until" >${file('exit')}
  } | ${keep('stderr')}
} 4>&1 | ${keep('stdout')}
`;
}

export interface Command extends Background {
  /** The site's own variables, then its set-up lines, and only then the user's variables. */
  siteEnv: string[];
  setup: string[];
  env: string[];
  words: string[];
  /** How many ranks this script starts. With none, it is one rank of several that were started for it. */
  ranks: number | undefined;
  /** A tag's own way to start ranks, such as mpiexec. The count and the command are added to it. */
  rankLauncher: string | undefined;
}

/**
 * Runs inside the sandbox: when it ends, so does all that the task started.
 * A task with no mark on descriptor 3 counts as never started, so on a full disk it must not start.
 */
export function commandScript(command: Command): string {
  const { workDir, siteEnv, setup, env, words, ranks, rankLauncher } = command;
  const { before, start } = startOf(quoted(...words), ranks ?? 1, rankLauncher);
  return `cd ${quoted(workDir)} || exit
export ${quoted(...siteEnv)}
${beforeSetup(command)}
${before}
${setup.map((line) => `eval ${quoted(line)} || exit\n`).join('')}set +euf
${stopTimer(command)}echo >&3 || exit
exec 3>&-
[ -z "$_intertie_stopped" ] || exit ${TERMINATED}
(
_intertie_site_path=$PATH
export ${quoted(...env)}
${ranks === undefined ? '' : `export INTERTIE_RANK=0 INTERTIE_RANKS=${ranks} INTERTIE_HOSTS=127.0.0.1\n`}${start}
)
code=$?
unset IFS
PATH=${TASK_PATH}
${afterCommand(command)}`;
}

/** Under these names MPI's launchers tell each process its rank. The first argument is the user's PATH. */
const AS_MPI_RANK = `export INTERTIE_RANK="\${PMI_RANK:-\${PMIX_RANK:-$OMPI_COMM_WORLD_RANK}}" PATH="$1"; shift; exec "$@"`;

/** `start` runs among the user's variables, so it relies on none of them and sets none that a user might have. */
function startOf(
  command: string,
  ranks: number,
  launcher: string | undefined,
): { before: string; start: string } {
  if (ranks === 1) return { before: '', start: `exec ${command}` };
  if (launcher) {
    const start = `_intertie_user_path=$PATH
PATH=$_intertie_site_path
${launcher} ${ranks} /bin/sh -c ${quoted(AS_MPI_RANK)} rank "$_intertie_user_path" ${command}`;
    return { before: '', start };
  }
  // Each rank reports its exit code on a pipe. The first failure ends the task, and so the others.
  const pipe = '"$TMPDIR/.intertie-ranks"';
  const start = `exec 6<&0
_intertie_rank=0
while [ "$_intertie_rank" -lt ${ranks} ]; do
  { (export INTERTIE_RANK="$_intertie_rank"; exec ${command} <&6 5>&- 6<&-); echo "$?" >&5; } &
  exec 6</dev/null
  _intertie_rank=$((_intertie_rank + 1))
done
while [ "$_intertie_rank" -gt 0 ]; do
  IFS= read -r _intertie_code <&5
  [ "$_intertie_code" = 0 ] || exit "$_intertie_code"
  _intertie_rank=$((_intertie_rank - 1))
done`;
  return { before: `mkfifo ${pipe} && exec 5<>${pipe} && rm ${pipe} || exit`, start };
}
