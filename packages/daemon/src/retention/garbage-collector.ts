// Mark and sweep. It keeps no record of its own, so wherever it is cut short, the next one does the rest.
import { randomUUID } from 'node:crypto';
import { renameSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { HASH_CHARS, namesIn, removeTree } from '@intertie/common';
import type { OwnBlobStore } from '@intertie/files';
import { ReferencedFiles } from './referenced-files.ts';
import type { StorageParts } from './storage.ts';

const JOBS_PER_BATCH = 500;
const SHELVED_NAME = /^[0-9a-f]{64}(\.\w+)?$/;
const SWEPT_PREFIX = 'swept-';

/** Deletes the records of removed jobs' tasks. */
export async function clearRemovedTasks({ store }: StorageParts): Promise<void> {
  for (;;) {
    const keys = (await store.range('removedJob', { limit: JOBS_PER_BATCH })).map(([key]) => key);
    if (keys.length === 0) return;
    for (const key of keys) await store.clear('closedTask', `${key}/`);
    await store.write(keys.map((key) => ({ table: 'removedJob', key })));
  }
}

/**
 * Deletes the users' files that no job names, no submission claims and nothing holds. One at a time only.
 * Returns how many, or undefined if a backup has made it stop.
 */
export async function sweepFiles(parts: StorageParts, signal: AbortSignal): Promise<number | undefined> {
  const { store, engine, blobStores, manifests, log } = parts;
  if (blobStores.pins.isFrozen) return undefined;
  // A hold goes only once the store has caught up with its holder, and so before the snapshot.
  await engine.request(({ view }) => blobStores.pins.dropFinished((key) => view.isLive(key)));
  const snapshot = store.snapshot();
  const named = await ReferencedFiles.of(snapshot, blobStores, manifests).finally(() => snapshot.close());
  for (const manifest of named.inDoubt.values())
    log.error(
      { manifest },
      'a list of files cannot be read, so nothing beside it is removed. Mend it, or delete it',
    );

  for (const name of await readdir(blobStores.incomingDir))
    if (name.startsWith(SWEPT_PREFIX)) await removeTree(join(blobStores.incomingDir, name));
  let deleted = 0;
  for (const own of await blobStores.own()) deleted += await sweepBlobStore(parts, own, named, signal);
  return blobStores.pins.isFrozen ? undefined : deleted;
}

async function sweepBlobStore(
  { engine, blobStores }: StorageParts,
  own: OwnBlobStore,
  named: ReferencedFiles,
  signal: AbortSignal,
): Promise<number> {
  const { blobStore } = own;
  const isNeeded = (hash: string): boolean =>
    named.includes(blobStore, hash) ||
    blobStores.pins.has(blobStore.pathOf(hash)) ||
    ('user' in own && engine.gateway.uploads.isClaimed(own.user, hash));
  let deleted = 0;
  for await (const name of namesIn(blobStore.dir)) {
    signal.throwIfAborted();
    if (blobStores.pins.isFrozen) break;
    if (!SHELVED_NAME.test(name) || isNeeded(name.slice(0, HASH_CHARS))) continue;
    // Moved in the same turn as the check, so that nobody can find it in between.
    const swept = join(blobStores.incomingDir, SWEPT_PREFIX + randomUUID());
    renameSync(blobStore.pathOf(name), swept);
    await removeTree(swept);
    deleted++;
  }
  if (deleted > 0) blobStore.size.reset();
  return deleted;
}
