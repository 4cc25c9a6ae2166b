import { existsSync, renameSync } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { HASH_CHARS, ifMissing, removeTree, sizeOf } from '@intertie/common';
import type { FileRefs } from '@intertie/core';
import { cacheAllowanceBytes, DAY_MS, type DiskSpace } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import pLimit from 'p-limit';
import type { BlobStore } from '../blobs/blob-store.ts';
import type { BlobStores } from '../blobs/blob-stores.ts';
import type { ManifestCache } from '../blobs/manifests.ts';

/** A transfer that has not moved for this long is not going to be resumed. */
const STALE_PARTIAL_MS = DAY_MS;
/** Trimming to fit the disk takes at most about this share of the time, even where all the cache is in use. */
const TRIMMING_SHARE = 0.05;

export interface CacheLimits {
  /** `sites` is how many have a cache. */
  bytesFor(site: SiteId, sites: number): number;
  retentionMs: number;
}

/** Keeps each peer's cached inputs within bounds, least recently used first. */
export class InputCache {
  /** By path. After a restart a file's own time stands in. Touching it would disturb tasks that read it. */
  readonly #usedAt = new Map<string, number>();
  /** By name, as the last sweep found them. */
  #partialsChangedAt = new Map<string, number>();
  readonly #inTurn = pLimit(1);
  #nextFitMs = 0;

  constructor(
    private readonly blobStores: BlobStores,
    private readonly manifests: ManifestCache,
    private readonly limits: CacheLimits,
    private readonly inUse: () => { origin: SiteId; fileRefs: FileRefs }[],
  ) {}

  /** Call this before looking for the file: a sweep spares all that was noted since it began. */
  noteUse(path: string): void {
    this.#usedAt.set(path, Date.now());
  }

  sweep(): Promise<void> {
    return this.#inTurn(async () => {
      const sites = await this.blobStores.cachedSites();
      for (const site of sites) await this.#sweepBlobStore(site, this.limits.bytesFor(site, sites.length));
      await this.#sweepPartials();
    });
  }

  /** Files in use and unfinished transfers count too. */
  async bytes(): Promise<number> {
    return [...(await this.#bytesBySite()).values()].reduce((sum, bytes) => sum + bytes, 0);
  }

  /** Trims it to its share of the disk. */
  async fit(disk: DiskSpace, cachedBytes: number): Promise<void> {
    const [excessBytes, beganMs] = [cachedBytes - cacheAllowanceBytes(disk, cachedBytes), performance.now()];
    if (excessBytes <= 0 || beganMs < this.#nextFitMs) return;
    this.#nextFitMs = Number.POSITIVE_INFINITY;
    await this.free(excessBytes).finally(() => {
      this.#nextFitMs = beganMs + (performance.now() - beganMs) / TRIMMING_SHARE;
    });
  }

  /** Removes that much if it can, beginning with the largest cache. Files in use stay. */
  free(bytes: number): Promise<void> {
    return this.#inTurn(async () => {
      let leftBytes = bytes;
      for (const [site, heldBytes] of [...(await this.#bytesBySite())].sort(([, a], [, b]) => b - a))
        if (leftBytes > 0) leftBytes -= await this.#sweepBlobStore(site, heldBytes - leftBytes);
    });
  }

  async #bytesBySite(): Promise<Map<SiteId, number>> {
    const [bySite, incoming] = [new Map<SiteId, number>(), await readdir(this.blobStores.incomingDir)];
    for (const site of await this.blobStores.cachedSites()) {
      const blobStore = this.blobStores.inputs({ kind: 'site', site });
      let bytes = await blobStore.size.bytes();
      for (const { path } of this.#partialsOf(blobStore, incoming)) bytes += (await sizeOf(path)) ?? 0;
      bySite.set(site, bytes);
    }
    return bySite;
  }

  #partialsOf(blobStore: BlobStore, incoming: string[]): { path: string; hash: string }[] {
    const prefix = `${basename(blobStore.dir)}-`;
    return incoming
      .filter((name) => name.startsWith(prefix))
      .map((name) => ({ path: join(this.blobStores.incomingDir, name), hash: name.slice(prefix.length) }));
  }

  /** A step of the clock makes a transfer that is under way look stale, so it must also have rested since the last sweep. */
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
    const beganAt = Date.now();
    const blobStore = this.blobStores.inputs({ kind: 'site', site });
    const needed = await this.#needed(site, blobStore);
    const files = [];
    const whole = (await readdir(blobStore.dir)).map((name) => ({
      path: blobStore.pathOf(name),
      hash: name.slice(0, HASH_CHARS),
    }));
    for (const { path, hash } of [
      ...whole,
      ...this.#partialsOf(blobStore, await readdir(this.blobStores.incomingDir)),
    ]) {
      const stats = await lstat(path).catch(ifMissing);
      if (stats)
        files.push({
          path,
          hash,
          size: stats.size,
          usedAt: this.#usedAt.get(blobStore.pathOf(hash)) ?? stats.mtimeMs,
        });
    }

    const heldBytes = files.reduce((sum, { size }) => sum + size, 0);
    let bytes = heldBytes;
    for (const { path, hash, size, usedAt } of files.sort((a, b) => a.usedAt - b.usedAt)) {
      if (bytes <= maxBytes && beganAt - usedAt <= this.limits.retentionMs) break;
      if (needed.has(hash) || (this.#usedAt.get(blobStore.pathOf(hash)) ?? 0) >= beganAt) continue;
      // Moved in the same turn as the check, so that no transfer can find it in between.
      const evicted = join(this.blobStores.incomingDir, `evicted-${basename(path)}`);
      if (!existsSync(path)) continue;
      renameSync(path, evicted);
      this.#usedAt.delete(path);
      bytes -= size;
      await removeTree(evicted);
    }
    if (bytes < heldBytes) blobStore.size.reset();
    return heldBytes - bytes;
  }

  async #needed(site: SiteId, blobStore: BlobStore): Promise<Set<string>> {
    const needed = new Set<string>();
    for (const set of this.inUse().flatMap(({ origin, fileRefs }) =>
      origin === site ? fileRefs.sets : [],
    )) {
      if (needed.has(set.manifest.hash)) continue;
      needed.add(set.manifest.hash);
      // A manifest that has not come yet has no files in use.
      const listing = await this.manifests.read(blobStore, set).catch(() => undefined);
      for (const hash of listing?.blobs.keys() ?? []) needed.add(hash);
    }
    return needed;
  }
}
