import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 20;
let sliceStartMs = 0;

/** Synchronous calls to the file system are several times cheaper, so long loops of them let other work run with this. */
export async function pause(): Promise<void> {
  if (performance.now() - sliceStartMs < SLICE_MS) return;
  await setImmediate();
  sliceStartMs = performance.now();
}
