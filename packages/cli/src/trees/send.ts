import type { BlobInfo, Client, MountRequest, TreeInfo } from '@intertie/api';
import { UserError } from '@intertie/common';
import { encodeTree } from '@intertie/files';
import { MalformedError } from '@intertie/protocol';
import { upload, uploadAll } from '../files/upload.ts';
import { CacheRecord } from '../files/user-cache.ts';
import { retryWhileSending } from '../gateway/retries.ts';
import type { TreeContent, TreeSource } from './tree-source.ts';

/** Makes sure that the gateway has the whole tree. One that it still has from an earlier job is not read. */
export async function sendTree(client: Client, source: TreeSource): Promise<MountRequest> {
  const { path, label, writable } = source;
  const missingOf = (tree: TreeInfo): Promise<BlobInfo[]> =>
    retryWhileSending(() => client.missingOfTree(tree));
  const known = recordOf(source)?.read();
  if (known && (await missingOf(known)).length === 0) return { path, label, writable, tree: known };
  const { tree, manifest, content } = await read(source);
  await upload(client, {
    blobs: [tree.manifest],
    readBlobs: async function* () {
      yield { hash: tree.manifest.hash, chunks: [manifest] };
    },
  });
  await uploadAll(client, { ...content, blobs: await missingOf(tree) });
  return { path, label, writable, tree };
}

/** The same mount, with nothing sent. */
export async function describeTree(source: TreeSource): Promise<MountRequest> {
  const { path, label, writable } = source;
  return { path, label, writable, tree: recordOf(source)?.read() ?? (await read(source)).tree };
}

function recordOf({ identity }: TreeSource): CacheRecord<TreeInfo> | undefined {
  return identity === undefined ? undefined : new CacheRecord(`tree 1 ${identity}`);
}

/** The command encodes the manifest itself, which spares the gateway from parsing a large tree as JSON. */
async function read(
  source: TreeSource,
): Promise<{ tree: TreeInfo; manifest: Uint8Array; content: TreeContent }> {
  const content = await source.read();
  try {
    const { set: tree, manifest } = encodeTree(content.entries);
    if (!content.hasChanged) recordOf(source)?.write(tree);
    return { tree, manifest, content };
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    throw new UserError(
      `${source.label} cannot be sent: ${error.message}. Send fewer files, or shorter paths.`,
    );
  }
}
