import type { Client } from '@intertie/api';
import { processInfo } from '@intertie/common';
import { retryAcrossRestarts } from '../gateway/retries.ts';

/** A process in the background is stopped if it reads its terminal. */
function isInBackground(): boolean {
  return process.stdin.isTTY && !processInfo(process.pid)?.isInForeground;
}

/** Forwards stdin to an interactive job, or an empty one unless `wanted`. Returns a function that stops it. */
export function passStdin(
  client: Client,
  id: string,
  wanted: boolean,
  onError: (error: Error) => void,
): () => void {
  const source = wanted && !isInBackground() ? process.stdin : undefined;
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
