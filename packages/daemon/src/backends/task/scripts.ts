// Plain POSIX shell, so that a task records how it ended with no daemon and no Node.js alive.
import type { AttemptDir, Part } from './attempt-dir.ts';

export const TASK_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** Inside single quotes nothing is special, so any text stays text. */
export function quoted(...words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
}

/**
 * Runs outside the sandbox. It starts `launcher`, a line of shell, only if it wins the claim, so
 * running it twice is safe. Logs pass through pipes, or `echo >/dev/stderr` would empty them.
 */
export function wrapperScript(dir: AttemptDir, launcher: string, interactive: boolean): string {
  const file = (part: Part): string => quoted(dir.path(part));
  // A log that was cut short is removed, which works on a full disk too, and so is known to be.
  const keep = (log: 'stdout' | 'stderr'): string => `cat >${file(log)} || rm -f ${file(log)}`;
  // A file, and not a pipe, since it may be written on another machine. tail reads on until the loop has ended.
  const feed = `(
    until [ -e ${file('stdin-closed')} ] || [ -e ${file('exit')} ] || [ ! -e ${file('stdin')} ]; do sleep 0.1; done >/dev/null &
    tail -c +1 -s 0.05 --pid=$! -f ${file('stdin')} &
    wait
  ) 2>/dev/null 4>&- | `;
  return `read -r since _ </proc/uptime
set -C
echo "$$ $since" >${file('claim')} || exit 0
set +C
{
  ${interactive ? feed : ''}{
    ${launcher} 2>&1 >&4 4>&-
    code=$?
    read -r until _ </proc/uptime
    echo "$code $until" >${file('exit')}
  } | ${keep('stderr')}
} 4>&1 | ${keep('stdout')}
`;
}

export interface Command {
  workDir: string;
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

/** Runs inside the sandbox, as its first process: when it ends, so does all that the task started. */
export function commandScript({ workDir, siteEnv, setup, env, words, ranks, rankLauncher }: Command): string {
  return `cd ${quoted(workDir)} || exit
export ${quoted(...siteEnv)}
${setup.map((line) => `eval ${quoted(line)} || exit\n`).join('')}echo >&3
exec 3>&-
export ${quoted(...env)}
${ranks === undefined ? '' : `export INTERTIE_RANK=0 INTERTIE_RANKS=${ranks} INTERTIE_HOSTS=127.0.0.1\n`}${startOf(quoted(...words), ranks ?? 1, rankLauncher)}
exit $?
`;
}

/** Under these names MPI's launchers tell each process its rank. */
const WITH_MPI_RANK = `export INTERTIE_RANK=\${PMI_RANK:-\${PMIX_RANK:-$OMPI_COMM_WORLD_RANK}}; exec "$@"`;

function startOf(command: string, ranks: number, launcher: string | undefined): string {
  if (ranks === 1) return `(exec ${command})`;
  if (launcher) return `${launcher} ${ranks} /bin/sh -c ${quoted(WITH_MPI_RANK)} rank ${command}`;
  // Each rank reports its exit code on a pipe. The first failure ends this script, and so the others.
  return `ends=$TMPDIR/.intertie-ranks
mkfifo "$ends" && exec 5<>"$ends" 6<&0 && rm "$ends" || exit
rank=0
while [ $rank -lt ${ranks} ]; do
  { (export INTERTIE_RANK=$rank; exec ${command} <&6 5>&- 6<&-); echo $? >&5; } &
  exec 6</dev/null
  rank=$((rank + 1))
done
while [ $rank -gt 0 ]; do
  read -r code <&5
  [ "$code" = 0 ] || exit "$code"
  rank=$((rank - 1))
done`;
}
