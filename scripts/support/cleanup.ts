import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const interruption = new AbortController();
let pendingCleanups = 0;

/** Aborts at the first signal. Every command is started with it, so that none starts or goes on after that. */
export const interrupted = interruption.signal;

const untilInterrupted = new Promise<void>((resolve) =>
  interrupted.addEventListener('abort', () => resolve()),
);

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
