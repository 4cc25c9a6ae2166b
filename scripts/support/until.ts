import { setTimeout as sleep } from 'node:timers/promises';

export interface Wait {
  /** Completes the error's "gave up waiting until". */
  what?: string;
  everyMs?: number;
  timeoutMs?: number;
}

export async function until(
  condition: () => boolean | Promise<boolean>,
  { what = String(condition), everyMs = 100, timeoutMs = 120_000 }: Wait = {},
): Promise<void> {
  const endMs = performance.now() + timeoutMs;
  while (!(await condition())) {
    if (performance.now() > endMs) throw new Error(`gave up waiting until ${what}`);
    await sleep(everyMs);
  }
}
