// Plain POSIX shell, so that a task records how it ended with no daemon and no Node.js alive.
import { dirname } from 'node:path';
import { quoted } from '@intertie/common';
import type { Launch } from '@intertie/core';
import type { AttemptDir, AttemptFile } from '../spool/attempt-dir.ts';

/**
 * The script that a back end runs, outside the runtime. It starts `launcher`, a line of shell, only if it wins the
 * claim, so running it twice is safe. Logs pass through pipes, because `echo >/dev/stderr` would truncate a file.
 */
export function wrapperScript(
  dir: AttemptDir,
  launcher: string,
  { interactive, atMostOnce }: Pick<Launch, 'interactive' | 'atMostOnce'>,
): string {
  const file = (name: AttemptFile): string => quoted(dir.path(name));
  // A log that could not be written in full is removed. That works on a full disk too, and tells the gateway of the loss.
  const keep = (log: 'stdout' | 'stderr'): string => `cat >${file(log)} || rm -f ${file(log)}`;
  // Stdin is a file and not a pipe, since another machine may write it. tail follows the file until the loop ends.
  const feed = `(
    until [ -e ${file('stdin-closed')} ] || [ -e ${file('exit')} ] || [ ! -e ${file('stdin')} ]; do sleep 0.1; done >/dev/null &
    tail -c +1 -s 0.05 --pid=$! -f ${file('stdin')} &
    wait
  ) 2>/dev/null 4>&- | `;
  // A task with no claim, or with an exit code and no `ready`, counts as never started, so both must survive a power cut.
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
