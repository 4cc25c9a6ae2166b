import type { Client } from '@intertie/api';
import { processInfo } from '@intertie/common';
import { retryAcrossRestarts } from '../gateway/retries.ts';

/** A process in the background is stopped if it reads its terminal. */
function isInBackground(): boolean {
  return process.stdin.isTTY && !processInfo(process.pid)?.isInForeground;
}

/** Sends stdin to an interactive job, or an empty input if `readsStdin` is false. Returns a function to stop. */
export function passStdin(
  client: Client,
  id: string,
  readsStdin: boolean,
  onError: (error: Error) => void,
): () => void {
  const source = readsStdin && !isInBackground() ? process.stdin : undefined;
  let stopped = false;
  const pass = async (): Promise<void> => {
    let offset = 0;
    for await (const chunk of source ?? []) {
      await retryAcrossRestarts(() => client.sendStdin(id, offset, chunk));
      offset += chunk.length;
    }
    await retryAcrossRestarts(() => client.sendStdin(id, offset, new Uint8Array(), true));
  };
  pass().catch((error) => stopped || onError(error));
  return () => {
    stopped = true;
    source?.destroy();
  };
}
