import { setTimeout as sleep } from 'node:timers/promises';

/** Resolves once `condition` holds. After `patienceMs` it rejects, and says `what` it waited for. */
export async function until(condition, { what = condition, everyMs = 100, patienceMs = 120_000 } = {}) {
  const endMs = performance.now() + patienceMs;
  while (!(await condition())) {
    if (performance.now() > endMs) throw new Error(`gave up waiting until ${what}`);
    await sleep(everyMs);
  }
}
