import type { Client } from '@intertie/api';
import type { Blob } from '@intertie/protocol';
import { fetchFiles } from '../../files/download.ts';
import type { Chunks } from '../../files/hash.ts';

/** Calls `save` once for each blob. It rejects only when no call of `save` is under way. */
export type Download = (blobs: Blob[], save: (blob: Blob, chunks: Chunks) => Promise<void>) => Promise<void>;

/** A copy is a job of one task. */
export function downloadFrom(client: Client, jobId: string): Download {
  return async (blobs, save) => {
    const { value: [task] = [] } = await client.outputs(jobId).next();
    const files = blobs.map((content) => ({ index: task?.index ?? 0, content }));
    await fetchFiles(client, jobId, files, ({ content }, chunks) => save(content, chunks));
  };
}
