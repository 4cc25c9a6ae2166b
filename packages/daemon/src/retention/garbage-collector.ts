import { randomUUID } from 'node:crypto';
import { renameSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { HASH_CHARS, namesIn, removeTree } from '@intertie/common';
import type { FileAccess, Uploads } from '@intertie/core';
import type { BlobStores, ManifestCache, OwnBlobStore } from '@intertie/files';
import type { Logger } from 'pino';
import type { Engine } from '../engine/engine.ts';
import type { Store } from '../store/store.ts';
import { ReferencedFiles } from './referenced-files.ts';

const JOBS_PER_BATCH = 500;
const BLOB_NAME = /^[0-9a-f]{64}(\.\w+)?$/;
const SWEPT_PREFIX = 'swept-';

/** Deletes what removed jobs have left, by mark and sweep. It keeps no records: after a crash the next run does the rest. */
export class GarbageCollector {
  constructor(
    private readonly engine: Engine,
    private readonly store: Store,
    private readonly blobStores: BlobStores,
    private readonly manifests: ManifestCache,
    private readonly attempts: FileAccess,
    private readonly claims: Uploads,
    private readonly log: Logger,
  ) {}

  unpinEndedAttempts(): void {
    this.blobStores.pins.dropFinished((key) => this.attempts.isLive(key));
  }

  async deleteTasksOfRemovedJobs(): Promise<void> {
    for (;;) {
      const keys = (await this.store.range('removedJob', { limit: JOBS_PER_BATCH })).map(([key]) => key);
      if (keys.length === 0) return;
      for (const key of keys) await this.store.clear('closedTask', `${key}/`);
      await this.store.write(keys.map((key) => ({ table: 'removedJob', key })));
    }
  }

  /**
   * Deletes the users' files that no job refers to, and that are neither claimed nor pinned. Calls must not overlap.
   * Returns how many files it deleted, or undefined if it had to stop because a backup is being made.
   */
  async deleteUnusedFiles(signal: AbortSignal): Promise<number | undefined> {
    const { blobStores, manifests } = this;
    if (blobStores.pins.isFrozen) return undefined;
    // The request waits for the store, so the snapshot has the results of every attempt that loses its pins here.
    await this.engine.request(() => this.unpinEndedAttempts());
    const referenced = await this.store.withSnapshot((snapshot) =>
      ReferencedFiles.of(snapshot, blobStores, manifests),
    );
    for (const manifest of referenced.unreadableManifests.values())
      this.log.error(
        { manifest },
        'a list of files cannot be read, so nothing beside it is removed. Mend it, or delete it',
      );

    for (const name of await readdir(blobStores.incomingDir))
      if (name.startsWith(SWEPT_PREFIX)) await removeTree(join(blobStores.incomingDir, name));
    let deleted = 0;
    for (const own of await blobStores.own()) deleted += await this.#sweep(own, referenced, signal);
    return blobStores.pins.isFrozen ? undefined : deleted;
  }

  async #sweep(own: OwnBlobStore, referenced: ReferencedFiles, signal: AbortSignal): Promise<number> {
    const { blobStore } = own;
    const { pins, incomingDir } = this.blobStores;
    const isNeeded = (hash: string): boolean =>
      referenced.includes(blobStore, hash) ||
      pins.has(blobStore.pathOf(hash)) ||
      ('user' in own && this.claims.isClaimed(own.user, hash));
    let deleted = 0;
    for await (const name of namesIn(blobStore.dir)) {
      signal.throwIfAborted();
      if (pins.isFrozen) break;
      if (!BLOB_NAME.test(name) || isNeeded(name.slice(0, HASH_CHARS))) continue;
      // The rename is synchronous, so that no request can find the file between the check and its deletion.
      const swept = join(incomingDir, SWEPT_PREFIX + randomUUID());
      renameSync(blobStore.pathOf(name), swept);
      await removeTree(swept);
      deleted++;
    }
    if (deleted > 0) blobStore.size.reset();
    return deleted;
  }
}
