import type { FreeSpaceProbe } from '@intertie/core';
import { hasRoom } from '@intertie/files';

/** More than a failed task frees, so that its own removal does not look like the cure. */
const PROBE_BYTES = 2 ** 20;

/** Tests for room by writing a file in `dir`. The probe gives no answer once `closed` is aborted. */
export function freeSpaceProbe(dir: string, closed: AbortSignal): FreeSpaceProbe {
  return (afterMs, answer) => {
    const probe = async (): Promise<void> => {
      const found = !closed.aborted && (await hasRoom(dir, PROBE_BYTES));
      if (!closed.aborted) answer(found);
    };
    setTimeout(probe, afterMs).unref();
  };
}
