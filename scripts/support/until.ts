import { setTimeout as sleep } from 'node:timers/promises';

/** Polls the condition. If the time runs out, the error says `what` was awaited. */
export async function until(
  condition: () => boolean | Promise<boolean>,
  { what = String(condition), everyMs = 100, timeoutMs = 120_000 } = {},
): Promise<void> {
  const endMs = performance.now() + timeoutMs;
  while (!(await condition())) {
    if (performance.now() > endMs) throw new Error(`gave up waiting until ${what}`);
    await sleep(everyMs);
  }
}
