import { randomUUID } from 'node:crypto';
import { renameSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { HASH_CHARS, namesIn, removeTree } from '@intertie/common';
import type { BlobStores, OwnBlobStore } from './blob-stores.ts';

const BLOB_NAME = /^[0-9a-f]{64}(\.\w+)?$/;
const SWEPT_PREFIX = 'swept-';

/**
 * The sweep phase of garbage collection: deletes every file of the site's own users that is neither pinned nor needed.
 * Returns how many it deleted, or undefined if it had to stop because a backup has frozen the pins.
 */
export async function sweepBlobStores(
  blobStores: BlobStores,
  isNeeded: (own: OwnBlobStore, hash: string) => boolean,
  signal: AbortSignal,
): Promise<number | undefined> {
  const { pins, incomingDir } = blobStores;
  for (const name of await readdir(incomingDir))
    if (name.startsWith(SWEPT_PREFIX)) await removeTree(join(incomingDir, name));
  let deleted = 0;
  for (const own of await blobStores.own()) {
    const { blobStore } = own;
    const deletedBefore = deleted;
    for await (const name of namesIn(blobStore.dir)) {
      signal.throwIfAborted();
      if (pins.isFrozen) break;
      const hash = name.slice(0, HASH_CHARS);
      if (!BLOB_NAME.test(name) || isNeeded(own, hash) || pins.has(blobStore.pathOf(hash))) continue;
      // The rename is synchronous, so that no request can find the file between the check and its deletion.
      const swept = join(incomingDir, SWEPT_PREFIX + randomUUID());
      renameSync(blobStore.pathOf(name), swept);
      await removeTree(swept);
      deleted++;
    }
    if (deleted > deletedBefore) blobStore.size.reset();
  }
  return pins.isFrozen ? undefined : deleted;
}
