import { renameSync } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Cargo } from '@intertie/core';
import { DAY_MS } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { HASH_CHARS, ifMissing, removeTree } from './disk.ts';
import type { Manifests } from './manifests.ts';
import type { Shelf } from './shelf.ts';
import type { Shelves } from './shelves.ts';

/** A transfer that has not moved for this long is not going to be resumed. */
const STALE_PARTIAL_MS = DAY_MS;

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

  constructor(
    private readonly shelves: Shelves,
    private readonly manifests: Manifests,
    private readonly limits: CacheLimits,
    private readonly inUse: () => { origin: SiteId; cargo: Cargo }[],
  ) {}

  /** Call this before looking for the file: a sweep spares all that was noted since it began. */
  noteUse(path: string): void {
    this.#usedAt.set(path, Date.now());
  }

  async sweep(): Promise<void> {
    const sites = await this.shelves.cachedSites();
    for (const site of sites) await this.#sweepShelf(site, this.limits.bytesFor(site, sites.length));
    await this.#sweepPartials();
  }

  /** A step of the clock makes a transfer that is under way look stale, so it must also have rested since the last sweep. */
  async #sweepPartials(): Promise<void> {
    const before = this.#partialsChangedAt;
    this.#partialsChangedAt = new Map();
    for (const name of await readdir(this.shelves.incomingDir)) {
      const path = join(this.shelves.incomingDir, name);
      const changedAt = (await lstat(path).catch(ifMissing))?.ctimeMs;
      if (changedAt === undefined) continue;
      if (changedAt === before.get(name) && Date.now() - changedAt > STALE_PARTIAL_MS) await removeTree(path);
      else this.#partialsChangedAt.set(name, changedAt);
    }
  }

  async #sweepShelf(site: SiteId, maxBytes: number): Promise<void> {
    const beganAt = Date.now();
    const shelf = this.shelves.inputs({ kind: 'site', site });
    const needed = await this.#needed(site, shelf);
    const files = [];
    for (const name of await readdir(shelf.dir)) {
      const hash = name.slice(0, HASH_CHARS);
      const { size, mtimeMs } = await lstat(shelf.pathOf(name));
      files.push({ name, hash, size, usedAt: this.#usedAt.get(shelf.pathOf(hash)) ?? mtimeMs });
    }

    let bytes = files.reduce((sum, { size }) => sum + size, 0);
    for (const { name, hash, size, usedAt } of files.sort((a, b) => a.usedAt - b.usedAt)) {
      if (bytes <= maxBytes && beganAt - usedAt <= this.limits.retentionMs) break;
      if (needed.has(hash) || (this.#usedAt.get(shelf.pathOf(hash)) ?? 0) >= beganAt) continue;
      // Moved in the same turn as the check, so that no transfer can find it in between.
      const evicted = join(this.shelves.incomingDir, `evicted-${name}`);
      renameSync(shelf.pathOf(name), evicted);
      this.#usedAt.delete(shelf.pathOf(name));
      bytes -= size;
      await removeTree(evicted);
    }
  }

  async #needed(site: SiteId, shelf: Shelf): Promise<Set<string>> {
    const needed = new Set<string>();
    for (const set of this.inUse().flatMap(({ origin, cargo }) => (origin === site ? cargo.sets : []))) {
      if (needed.has(set.manifest.hash)) continue;
      needed.add(set.manifest.hash);
      // A manifest that has not come yet has no files in use.
      const listing = await this.manifests.read(shelf, set).catch(() => undefined);
      for (const hash of listing?.blobs.keys() ?? []) needed.add(hash);
    }
    return needed;
  }
}
