import { lstatSync, renameSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { HASH_CHARS, namesIn, removeTree } from '@intertie/common';
import { type CacheBounds, type CacheItem, chooseEvictions, type SetRef } from '@intertie/core';
import { uniqBy } from 'es-toolkit';
import type { Blobs } from '../blobs/blob-list.ts';
import type { BlobStore } from '../blobs/blob-store.ts';
import type { ManifestCache } from '../blobs/manifests.ts';
import { pacer } from '../io/pacing.ts';
import type { CachedTree, TreeCache } from '../trees/tree-cache.ts';

/** A blob, or an unfinished download, that no built tree lists. */
type FileItem = CacheItem & { path: string; hash: string };
/** A tree's `bytes` include its blobs. A blob that several trees list counts for the one that would be removed last. */
type TreeItem = CacheItem & { tree: CachedTree; blobs: Blobs };

interface SweptCache {
  blobStore: BlobStore;
  incomingDir: string;
  manifests: ManifestCache;
  trees: TreeCache;
  /** The time of each plain input's last use, by its path. */
  usedAt: Map<string, number>;
}

/**
 * One pass over one supplier's cache. A built tree and its blobs come and go together. So a task that finds its tree
 * need not look for the blobs, and a changed tree needs only the files that changed.
 */
export class CacheSweep {
  /** The paths of the blobs that a transfer has looked for since the sweep began. They stay. */
  readonly lookedFor = new Set<string>();
  readonly #pace = pacer();
  readonly #needed: Blobs[] = [];
  #neededManifests = new Set<string>();
  #trees: TreeItem[] = [];
  #removedBytes = 0;

  constructor(private readonly cache: SweptCache) {}

  /** Returns how many bytes it has removed. */
  async run(inUse: SetRef[], bounds: CacheBounds): Promise<number> {
    // A build goes on when its guests have left, and must not lose its blobs.
    const building = this.cache.trees.beingBuiltFrom(this.cache.blobStore);
    const sets = uniqBy([...inUse, ...building], (set) => `${set.isTree} ${this.#nameOf(set)}`);
    await this.#listTrees(sets);
    await this.#listNeeded(sets);
    const files = await this.#listFiles();
    for (const item of chooseEvictions([...this.#trees, ...files], bounds)) {
      if ('tree' in item) await this.#removeTree(item);
      else await this.#removeFile(item.path, item.hash);
    }
    return this.#removedBytes;
  }

  async #listTrees(sets: SetRef[]): Promise<void> {
    const { blobStore, trees } = this.cache;
    const wanted = new Set(sets.filter(({ isTree }) => isTree).map((set) => this.#nameOf(set)));
    for (const tree of trees.of(blobStore)) {
      const { name, bytes, usedAtMs } = tree;
      const isInUse = wanted.has(name) || trees.isHeld(name);
      this.#trees.push({ tree, bytes, usedAtMs, isInUse, blobs: await trees.blobsOf(name) });
    }
    this.#trees.sort((a, b) => Number(b.isInUse) - Number(a.isInUse) || b.usedAtMs - a.usedAtMs);
  }

  async #listNeeded(sets: SetRef[]): Promise<void> {
    const { blobStore, manifests } = this.cache;
    this.#neededManifests = new Set(sets.map(({ manifest }) => manifest.hash));
    for (const set of sets) {
      if (set.isTree && this.#trees.some(({ tree }) => tree.name === this.#nameOf(set))) continue;
      // If the manifest has not been downloaded yet, none of its files is in use.
      const blobs = await manifests.blobsOf(blobStore, set).catch(() => undefined);
      if (blobs) this.#needed.push(blobs);
    }
  }

  async #listFiles(): Promise<FileItem[]> {
    const { blobStore, incomingDir, usedAt } = this.cache;
    const files: FileItem[] = [];
    const add = (path: string, hash: string): void => {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      if (!stats) return;
      const [tree, notedAtMs] = [this.#treeWith(hash), usedAt.get(blobStore.pathOf(hash))];
      const isInUse = tree !== undefined || this.#isNeeded(hash);
      if (tree && notedAtMs === undefined) tree.bytes += stats.size;
      // A blob that was linked into a tree has the modification time of the user's file, so its change time is used.
      else files.push({ path, hash, bytes: stats.size, usedAtMs: notedAtMs ?? stats.ctimeMs, isInUse });
    };
    for await (const name of namesIn(blobStore.dir)) add(blobStore.pathOf(name), name.slice(0, HASH_CHARS));
    for (const { path, hash } of blobStore.partialsAmong(await readdir(incomingDir))) add(path, hash);
    return files;
  }

  async #removeTree(item: TreeItem): Promise<void> {
    const { blobStore, trees, usedAt } = this.cache;
    const { tree, blobs } = item;
    const wasUsedMeanwhile = this.lookedFor.has(blobStore.pathOf(tree.set.manifest.hash));
    if (wasUsedMeanwhile || !(await trees.remove(tree.name))) return;
    this.#removedBytes += tree.bytes;
    this.#trees = this.#trees.filter((other) => other !== item);
    for (const some of [blobs.values(), [tree.set.manifest]])
      for (const { hash } of some) {
        const path = blobStore.pathOf(hash);
        if (!usedAt.has(path) && !this.#treeWith(hash) && !this.#isNeeded(hash))
          await this.#removeFile(path, hash);
        await this.#pace();
      }
  }

  async #removeFile(path: string, hash: string): Promise<void> {
    const { blobStore, incomingDir, usedAt } = this.cache;
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats || this.lookedFor.has(blobStore.pathOf(hash))) return;
    // The file is moved with no `await` after the check, so that no download can find it in between.
    const evicted = join(incomingDir, `evicted-${basename(path)}`);
    renameSync(path, evicted);
    usedAt.delete(path);
    this.#removedBytes += stats.size;
    await removeTree(evicted);
  }

  #treeWith(hash: string): TreeItem | undefined {
    return this.#trees.find(({ tree, blobs }) => tree.set.manifest.hash === hash || blobs.has(hash));
  }

  #isNeeded(hash: string): boolean {
    return this.#neededManifests.has(hash) || this.#needed.some((blobs) => blobs.has(hash));
  }

  #nameOf(set: SetRef): string {
    return this.cache.trees.nameOf(this.cache.blobStore, set);
  }
}
