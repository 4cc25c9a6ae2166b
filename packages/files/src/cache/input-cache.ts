import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing, removeTree, sizeOf } from '@intertie/common';
import { cacheAllowanceBytes, DAY_MS, type DiskSpace, type FileRefs } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { sum } from 'es-toolkit';
import pLimit from 'p-limit';
import type { BlobStores } from '../blobs/blob-stores.ts';
import type { ManifestCache } from '../blobs/manifests.ts';
import type { TreeCache } from '../trees/tree-cache.ts';
import { CacheSweep } from './cache-sweep.ts';

/** A download that has not grown for this long is not going to be resumed. */
const STALE_PARTIAL_MS = DAY_MS;
/** Trimming to fit the disk takes at most about this share of the time, even if nothing can be removed. */
const TRIMMING_SHARE = 0.05;

interface CacheLimits {
  /** `sites` is the number of sites that have a cache here. */
  bytesFor(site: SiteId, sites: number): number;
  retentionMs: number;
}

/** Keeps each partner's cached inputs and trees within its limit, by removing the least recently used first. */
export class InputCache {
  /** This map has the time of each path's last use. Setting a file's mtime instead would disturb the tasks that read it. */
  readonly #usedAt = new Map<string, number>();
  /** The ctime of each file in `incomingDir` at the last sweep, by name. */
  #partialsChangedAt = new Map<string, number>();
  readonly #oneAtATime = pLimit(1);
  #nextFitMs = 0;
  #sweep: CacheSweep | undefined;

  constructor(
    private readonly blobStores: BlobStores,
    private readonly manifests: ManifestCache,
    readonly trees: TreeCache,
    private readonly limits: CacheLimits,
    private readonly inUse: () => { origin: SiteId; fileRefs: FileRefs }[],
  ) {}

  /** Call this before looking for the file: a sweep keeps every file that was noted since it began. */
  noteUse(path: string): void {
    this.#usedAt.set(path, Date.now());
    this.noteLookup(path);
  }

  /** The same for a file of a tree, whose age is that of the tree. */
  noteLookup(path: string): void {
    this.#sweep?.lookedFor.add(path);
  }

  sweep(): Promise<void> {
    return this.#oneAtATime(async () => {
      const sites = await this.blobStores.cachedSites();
      for (const site of sites) await this.#sweepBlobStore(site, this.limits.bytesFor(site, sites.length));
      await this.#sweepPartials();
    });
  }

  /** The size of all caches, including files in use and unfinished downloads. */
  async bytes(): Promise<number> {
    return sum([...(await this.#bytesBySite()).values()]);
  }

  /** Trims the caches to their share of the disk. */
  async fit(disk: DiskSpace, cachedBytes: number): Promise<void> {
    const [excessBytes, beganMs] = [cachedBytes - cacheAllowanceBytes(disk, cachedBytes), performance.now()];
    if (excessBytes <= 0 || beganMs < this.#nextFitMs) return;
    this.#nextFitMs = Number.POSITIVE_INFINITY;
    await this.free(excessBytes).finally(() => {
      this.#nextFitMs = beganMs + (performance.now() - beganMs) / TRIMMING_SHARE;
    });
  }

  /** Frees `bytes` of disk space if it can, beginning with the largest cache. Files in use stay. */
  free(bytes: number): Promise<void> {
    return this.#oneAtATime(async () => {
      let leftBytes = bytes;
      for (const [site, heldBytes] of [...(await this.#bytesBySite())].sort(([, a], [, b]) => b - a))
        if (leftBytes > 0) leftBytes -= await this.#sweepBlobStore(site, heldBytes - leftBytes);
    });
  }

  async #bytesBySite(): Promise<Map<SiteId, number>> {
    const [bySite, incoming] = [new Map<SiteId, number>(), await readdir(this.blobStores.incomingDir)];
    for (const site of await this.blobStores.cachedSites()) {
      const blobStore = this.blobStores.inputs({ kind: 'site', site });
      let bytes = (await blobStore.size.bytes()) + this.trees.bytesOf(blobStore);
      for (const { path } of blobStore.partialsAmong(incoming)) bytes += (await sizeOf(path)) ?? 0;
      bySite.set(site, bytes);
    }
    return bySite;
  }

  /** A jump of the clock can make a running download look stale, so it must also be unchanged since the last sweep. */
  async #sweepPartials(): Promise<void> {
    const before = this.#partialsChangedAt;
    this.#partialsChangedAt = new Map();
    for (const name of await readdir(this.blobStores.incomingDir)) {
      const path = join(this.blobStores.incomingDir, name);
      const changedAt = (await lstat(path).catch(ifMissing))?.ctimeMs;
      if (changedAt === undefined) continue;
      if (changedAt === before.get(name) && Date.now() - changedAt > STALE_PARTIAL_MS) await removeTree(path);
      else this.#partialsChangedAt.set(name, changedAt);
    }
  }

  /** Returns how many bytes it has removed. */
  async #sweepBlobStore(site: SiteId, maxBytes: number): Promise<number> {
    const { manifests, trees } = this;
    const [blobStore, { incomingDir }] = [this.blobStores.inputs({ kind: 'site', site }), this.blobStores];
    const inUse = this.inUse().flatMap(({ origin, fileRefs }) => (origin === site ? fileRefs.sets : []));
    const bounds = { maxBytes, expiredBeforeMs: Date.now() - this.limits.retentionMs };
    this.#sweep = new CacheSweep({ blobStore, incomingDir, manifests, trees, usedAt: this.#usedAt });
    const removedBytes = await this.#sweep.run(inUse, bounds).finally(() => {
      this.#sweep = undefined;
    });
    if (removedBytes > 0) blobStore.size.reset();
    return removedBytes;
  }
}
