import { once } from 'node:events';
import { constants } from 'node:os';

export const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const interruption = new AbortController();
let pendingCleanups = 0;

/** Aborts at the first signal. A command that could start a daemon is run with it, and so ends before the clean-up. */
export const interrupted = interruption.signal;

const untilInterrupted = once(interrupted, 'abort');

function interrupt(signal: NodeJS.Signals): void {
  process.exitCode = 128 + constants.signals[signal];
  interruption.abort();
}

/** Like try and finally, but a signal also runs `cleanUp`. The process then exits, once all clean-ups are done. */
export async function withCleanup<T>(use: () => Promise<T>, cleanUp: () => unknown): Promise<T> {
  interrupted.throwIfAborted();
  if (pendingCleanups++ === 0) for (const signal of SIGNALS) process.on(signal, interrupt);
  const result = Promise.resolve().then(use);
  await Promise.race([result.catch(() => undefined), untilInterrupted]);
  try {
    await cleanUp();
  } finally {
    if (--pendingCleanups === 0) {
      if (interrupted.aborted) process.exit();
      for (const signal of SIGNALS) process.off(signal, interrupt);
    }
  }
  return result;
}
