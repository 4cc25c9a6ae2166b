import type { Client, MountRequest } from '@intertie/api';
import { upload } from '../files/upload.ts';
import type { TreeSource } from './tree-source.ts';

/** Makes sure that the gateway has each tree, and returns the mounts for a job's request. */
export async function sendTrees(client: Client, sources: TreeSource[]): Promise<MountRequest[]> {
  const mounts: MountRequest[] = [];
  for (const { path, label, read } of sources) {
    const { entries, readBlobs } = await read();
    await upload(client, { blobs: entries.flatMap(({ content }) => content ?? []), readBlobs });
    mounts.push({ path, label, tree: await client.storeTree(entries) });
  }
  return mounts;
}
