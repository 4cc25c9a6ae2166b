import type { FileAccess, Uploads } from '@intertie/core';
import {
  type BlobStores,
  type ManifestCache,
  type OwnBlobStore,
  sweepBlobStores,
  type TreeCache,
} from '@intertie/files';
import type { Logger } from 'pino';
import type { Engine } from '../engine/engine.ts';
import type { Store } from '../store/store.ts';
import type { SystemImages } from '../uploads/system-images.ts';
import { ReferencedFiles } from './referenced-files.ts';

const JOBS_PER_BATCH = 500;

/** Deletes what removed jobs have left, by mark and sweep. After a crash, the next run does the rest. */
export class GarbageCollector {
  constructor(
    private readonly engine: Engine,
    private readonly store: Store,
    private readonly blobStores: BlobStores,
    private readonly manifests: ManifestCache,
    private readonly trees: TreeCache,
    private readonly attempts: FileAccess,
    private readonly claims: Uploads,
    private readonly images: SystemImages,
    private readonly log: Logger,
  ) {}

  unpinEndedAttempts(): void {
    this.blobStores.pins.dropFinished((key) => this.attempts.isLive(key));
  }

  async deleteTasksOfRemovedJobs(): Promise<void> {
    for await (const page of this.store.pages('removedJob', { limit: JOBS_PER_BATCH })) {
      const keys = page.map(([key]) => key);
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
    const referenced = new ReferencedFiles(blobStores, manifests);
    await this.store.withSnapshot((snapshot) => referenced.addJobsOf(snapshot));
    for (const user of this.claims.users()) await referenced.addTrees(user, this.claims.treesOf(user));
    const image = this.images.published;
    if (image) await referenced.addTrees(image.owner, [image.tree]);
    for (const manifest of referenced.unreadableManifests.values())
      this.log.error(
        { manifest },
        'a list of files cannot be read, so nothing beside it is removed. Mend it, or delete it',
      );

    const isNeeded = (own: OwnBlobStore, hash: string): boolean =>
      referenced.includes(own.blobStore, hash) || ('user' in own && this.claims.isClaimed(own.user, hash));
    const deleted = await sweepBlobStores(blobStores, isNeeded, signal);
    await this.trees.removeOrphans(await blobStores.uploads());
    return deleted;
  }
}
