import { setImmediate } from 'node:timers/promises';

const TURN_MS = 10;

/** Returns a function to await between synchronous steps, which gives the event loop a turn when one is due. */
export function pacer(): () => Promise<void> {
  let dueMs = performance.now() + TURN_MS;
  return async () => {
    if (performance.now() < dueMs) return;
    await setImmediate();
    dueMs = performance.now() + TURN_MS;
  };
}
