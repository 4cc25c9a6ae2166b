// Plain POSIX shell, so that a task records how it ended with no daemon and no Node.js alive.
import type { AttemptDir } from './attempt-dir.ts';

export const TASK_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** Inside single quotes nothing is special, so any text stays text. */
export function quoted(...words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
}

/**
 * Runs outside the sandbox. It starts `launcher` only if it wins the claim, so running it twice is
 * safe. Logs pass through pipes, or `echo >/dev/stderr` would empty them.
 */
export function wrapperScript(dir: AttemptDir, launcher: string[]): string {
  const file = (part: Parameters<AttemptDir['path']>[0]): string => quoted(dir.path(part));
  // A log that was cut short is removed, which works on a full disk too, and so is known to be.
  const keep = (log: 'stdout' | 'stderr'): string => `cat >${file(log)} || rm -f ${file(log)}`;
  return `read -r since _ </proc/uptime
set -C
echo "$$ $since" >${file('claim')} || exit 0
set +C
{
  {
    ${quoted(...launcher)} 3>${file('ready')} 2>&1 >&4 4>&-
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
}

/** Runs inside the sandbox, as its first process: when it ends, so does all that the task started. */
export function commandScript({ workDir, siteEnv, setup, env, words }: Command): string {
  return `cd ${quoted(workDir)} || exit
export ${quoted(...siteEnv)}
${setup.map((line) => `eval ${quoted(line)} || exit\n`).join('')}echo >&3
exec 3>&-
export ${quoted(...env)}
(exec ${quoted(...words)})
exit $?
`;
}
