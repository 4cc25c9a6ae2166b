import { UserError } from '@intertie/common';

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Returns a signal that lets a long run clean up before it exits. The signal aborts on SIGINT, SIGTERM or SIGHUP, and
 * when stderr is closed, as in `2>&1 | head`.
 */
export function interruptSignal(): AbortSignal {
  const stopped = new AbortController();
  const stop = (): void => stopped.abort(new UserError('The run was stopped.'));
  for (const name of STOP_SIGNALS) process.on(name, stop);
  process.stderr.on('error', stop);
  return stopped.signal;
}
