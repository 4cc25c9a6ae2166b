import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 25;

/** Polls the condition. Resolves to false if `timeoutMs` passes first, and rejects once `signal` aborts. */
export async function until(
  condition: () => boolean | Promise<boolean>,
  timeoutMs: number,
  { pollMs = POLL_MS, signal }: { pollMs?: number; signal?: AbortSignal } = {},
): Promise<boolean> {
  for (const endMs = performance.now() + timeoutMs; performance.now() < endMs; await sleep(pollMs)) {
    signal?.throwIfAborted();
    if (await condition()) return true;
  }
  return false;
}
