import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 25;

/** Waits for the condition. False if `timeoutMs` passed first. */
export async function until(
  condition: () => boolean | Promise<boolean>,
  timeoutMs: number,
  pollMs = POLL_MS,
): Promise<boolean> {
  for (const endMs = performance.now() + timeoutMs; performance.now() < endMs; await sleep(pollMs)) {
    if (await condition()) return true;
  }
  return false;
}
