import { existsSync, renameSync } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { HASH_CHARS, ifMissing, removeTree, sizeOf } from '@intertie/common';
import { cacheAllowanceBytes, DAY_MS, type DiskSpace, type FileRefs } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { sum, sumBy } from 'es-toolkit';
import pLimit from 'p-limit';
import type { BlobStore } from '../blobs/blob-store.ts';
import type { BlobStores } from '../blobs/blob-stores.ts';
import type { ManifestCache } from '../blobs/manifests.ts';

/** A download that has not grown for this long is not going to be resumed. */
const STALE_PARTIAL_MS = DAY_MS;
/** Trimming to fit the disk takes at most about this share of the time, even if nothing can be removed. */
const TRIMMING_SHARE = 0.05;

interface CacheLimits {
  /** `sites` is the number of sites that have a cache here. */
  bytesFor(site: SiteId, sites: number): number;
  retentionMs: number;
}

/** Keeps each partner's cached inputs within its limit, by removing the least recently used files first. */
export class InputCache {
  /** This map has the time of each path's last use. Setting a file's mtime instead would disturb the tasks that read it. */
  readonly #usedAt = new Map<string, number>();
  /** The ctime of each file in `incomingDir` at the last sweep, by name. */
  #partialsChangedAt = new Map<string, number>();
  readonly #oneAtATime = pLimit(1);
  #nextFitMs = 0;

  constructor(
    private readonly blobStores: BlobStores,
    private readonly manifests: ManifestCache,
    private readonly limits: CacheLimits,
    private readonly inUse: () => { origin: SiteId; fileRefs: FileRefs }[],
  ) {}

  /** Call this before looking for the file: a sweep keeps every file that was noted since it began. */
  noteUse(path: string): void {
    this.#usedAt.set(path, Date.now());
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
      let bytes = await blobStore.size.bytes();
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
    const beganAt = Date.now();
    const blobStore = this.blobStores.inputs({ kind: 'site', site });
    const needed = await this.#hashesInUse(site, blobStore);
    const complete = (await readdir(blobStore.dir)).map((name) => ({
      path: blobStore.pathOf(name),
      hash: name.slice(0, HASH_CHARS),
    }));
    const partial = blobStore.partialsAmong(await readdir(this.blobStores.incomingDir));
    const files = [];
    for (const { path, hash } of [...complete, ...partial]) {
      const stats = await lstat(path).catch(ifMissing);
      const usedAt = this.#usedAt.get(blobStore.pathOf(hash));
      if (stats) files.push({ path, hash, size: stats.size, usedAt: usedAt ?? stats.mtimeMs });
    }

    const heldBytes = sumBy(files, ({ size }) => size);
    let bytes = heldBytes;
    for (const { path, hash, size, usedAt } of files.sort((a, b) => a.usedAt - b.usedAt)) {
      if (bytes <= maxBytes && beganAt - usedAt <= this.limits.retentionMs) break;
      if (needed.has(hash) || (this.#usedAt.get(blobStore.pathOf(hash)) ?? 0) >= beganAt) continue;
      // The file is moved with no `await` after the check, so that no download can find it in between.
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

  async #hashesInUse(site: SiteId, blobStore: BlobStore): Promise<Set<string>> {
    const needed = new Set<string>();
    const guests = this.inUse().filter(({ origin }) => origin === site);
    for (const set of guests.flatMap(({ fileRefs }) => fileRefs.sets)) {
      if (needed.has(set.manifest.hash)) continue;
      needed.add(set.manifest.hash);
      // If the manifest has not been downloaded yet, none of its files is in use.
      const manifest = await this.manifests.read(blobStore, set).catch(() => undefined);
      for (const hash of manifest?.blobs.keys() ?? []) needed.add(hash);
    }
    return needed;
  }
}
