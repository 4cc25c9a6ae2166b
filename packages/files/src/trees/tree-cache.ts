import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, utimesSync } from 'node:fs';
import { mkdir, readdir, readFile, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { flush, flushFileSystem, ifMissing, removeTrees } from '@intertie/common';
import { type AttemptKey, chooseEvictions, type SetRef } from '@intertie/core';
import { entryBatchesOf, type FileSet, TREE_ROOT } from '@intertie/protocol';
import { attempt, noop, sumBy } from 'es-toolkit';
import { BlobList } from '../blobs/blob-list.ts';
import type { BlobStore } from '../blobs/blob-store.ts';
import type { BlobStores } from '../blobs/blob-stores.ts';
import type { ManifestCache } from '../blobs/manifests.ts';
import type { FileOwner, SpoolSpace } from '../space/spool-space.ts';
import { TreeBuilder } from './tree-builder.ts';

/** Trees lie in this folder while they are built or removed. */
const UNFINISHED = 'unfinished';
/** These files lie beside a tree's root, so that a sweep or a restart need not decode its manifest. */
const RECORD = 'tree.json';
const BLOBS = 'blobs';

interface TreeRecord {
  set: FileSet;
  /** The room that the tree takes beyond the blobs that it links to. */
  bytes: number;
  /** It has an unsent file or an unlisted directory. */
  isPartial?: boolean;
}

export interface CachedTree extends TreeRecord {
  name: string;
  /** The time of the tree's directory keeps this across a restart. */
  usedAtMs: number;
}

/**
 * Keeps trees ready to mount. Each supplier has its own, as it has its own blobs. A tree gets its name only once
 * it is whole and on the disk, and loses it before any of its files is removed, so a task never sees half of one.
 */
export class TreeCache {
  readonly #trees = new Map<string, CachedTree>();
  readonly #builds = new Map<string, { set: FileSet; done: Promise<void> }>();
  readonly #heldBy = new Map<AttemptKey, string[]>();

  private constructor(
    private readonly dir: string,
    private readonly space: SpoolSpace,
    private readonly manifests: ManifestCache,
  ) {}

  /** Finds the trees of an earlier daemon, and removes what that one left unfinished. */
  static async open({ root, space }: BlobStores, manifests: ManifestCache): Promise<TreeCache> {
    const cache = new TreeCache(join(await realpath(root), 'trees'), space, manifests);
    for (const folder of (await readdir(cache.dir).catch(ifMissing)) ?? []) {
      if (folder === UNFINISHED) await removeTrees([join(cache.dir, folder)]);
      else for (const name of await readdir(join(cache.dir, folder))) await cache.#load(join(folder, name));
    }
    return cache;
  }

  /** The name has the declared size too, so a set that declares a false one is not found, and is checked. */
  nameOf(blobStore: BlobStore, { manifest, bytes }: FileSet): string {
    return join(basename(blobStore.dir), `${manifest.hash}-${bytes}`);
  }

  /** Keeps the named trees, built or not, from being removed until `release`. */
  hold(key: AttemptKey, names: string[]): void {
    if (names.length > 0) this.#heldBy.set(key, names);
  }

  release(key: AttemptKey): void {
    for (const name of this.#heldBy.get(key) ?? []) this.use(name);
    this.#heldBy.delete(key);
  }

  isHeld(name: string): boolean {
    return [...this.#heldBy.values()].some((names) => names.includes(name));
  }

  /** Notes a use of the tree, and returns whether it is built. */
  use(name: string): boolean {
    const [tree, path, now] = [this.#trees.get(name), join(this.dir, name), new Date()];
    if (!tree) return false;
    tree.usedAtMs = now.getTime();
    const [error] = attempt(() => utimesSync(path, now, now));
    // An administrator may have deleted the tree.
    if (error && !existsSync(path)) this.#trees.delete(name);
    return this.#trees.has(name);
  }

  /** Returns the path of the tree's root, after building it if need be. One build serves all callers. */
  async ensure(blobStore: BlobStore, set: FileSet, owner: FileOwner): Promise<string> {
    const name = this.nameOf(blobStore, set);
    if (!this.use(name) && !this.#builds.has(name)) {
      const done = this.#build(name, blobStore, set, owner).finally(() => this.#builds.delete(name));
      this.#builds.set(name, { set, done });
    }
    await this.#builds.get(name)?.done;
    return join(this.dir, name, TREE_ROOT);
  }

  isPartial(name: string): boolean {
    return this.#trees.get(name)?.isPartial === true;
  }

  of({ dir }: BlobStore): CachedTree[] {
    return [...this.#trees.values()].filter(({ name }) => dirname(name) === basename(dir));
  }

  beingBuiltFrom({ dir }: BlobStore): SetRef[] {
    const builds = [...this.#builds].filter(([name]) => dirname(name) === basename(dir));
    return builds.map(([, { set }]) => ({ ...set, isTree: true }));
  }

  bytesOf(blobStore: BlobStore): number {
    return sumBy(this.of(blobStore), ({ bytes }) => bytes);
  }

  async blobsOf(name: string): Promise<BlobList> {
    return new BlobList((await readFile(join(this.dir, name, BLOBS)).catch(ifMissing)) ?? Buffer.alloc(0));
  }

  /** Removes the stores' trees whose manifests have been deleted, as happens once no job names them. */
  async removeOrphans(blobStores: BlobStore[]): Promise<void> {
    for (const blobStore of blobStores)
      for (const { name, set } of this.of(blobStore))
        if (!(await blobStore.has(set.manifest))) await this.remove(name);
  }

  /** Frees `bytes` by removing trees of these stores, if it can. Their blobs stay, so they can be built again. */
  async free(blobStores: BlobStore[], bytes: number): Promise<void> {
    const trees = blobStores.flatMap((blobStore) => this.of(blobStore));
    const items = trees.map((tree) => ({ ...tree, isInUse: this.isHeld(tree.name) }));
    const bounds = { maxBytes: sumBy(trees, (tree) => tree.bytes) - bytes, expiredBeforeMs: 0 };
    for (const { name } of chooseEvictions(items, bounds)) await this.remove(name);
  }

  /** Removes a tree unless it is held, and returns whether it did. */
  async remove(name: string): Promise<boolean> {
    if (this.isHeld(name) || !this.#trees.has(name)) return false;
    await this.#discard(name);
    return true;
  }

  async #load(name: string): Promise<void> {
    const path = join(this.dir, name);
    // A damaged tree can be built again, and must not keep the daemon from starting.
    const record = await readFile(join(path, RECORD), 'utf8').then(JSON.parse).catch(noop);
    if (record === undefined) await this.#discard(name);
    else this.#trees.set(name, { ...record, name, usedAtMs: (await stat(path)).mtimeMs });
  }

  async #build(name: string, blobStore: BlobStore, set: FileSet, owner: FileOwner): Promise<void> {
    const [temp, path] = [join(this.dir, UNFINISHED, randomUUID()), join(this.dir, name)];
    const { blobs, isPartial } = await this.manifests.summaryOfTree(blobStore, set);
    const batches = entryBatchesOf(await readFile(blobStore.pathOf(set.manifest.hash)));
    for (const dir of [temp, dirname(path)]) await mkdir(dir, { recursive: true, mode: 0o700 });
    try {
      const builder = new TreeBuilder(join(temp, TREE_ROOT), blobStore, this.space.forCopies(owner));
      const bytes = await builder.build(batches);
      const record: TreeRecord = { set, bytes, isPartial };
      await writeFile(join(temp, RECORD), JSON.stringify(record));
      await writeFile(join(temp, BLOBS), blobs.packed);
      await flushFileSystem(temp);
      await rename(temp, path);
      this.#trees.set(name, { ...record, name, usedAtMs: Date.now() });
    } catch (error) {
      await removeTrees([temp]);
      throw error;
    }
    await flush(dirname(path));
  }

  /** The tree loses its name before the first `await`, so that nobody can begin to use it meanwhile. */
  async #discard(name: string): Promise<void> {
    const [path, temp] = [join(this.dir, name), join(this.dir, UNFINISHED, randomUUID())];
    mkdirSync(dirname(temp), { recursive: true, mode: 0o700 });
    if (existsSync(path)) renameSync(path, temp);
    this.#trees.delete(name);
    // Without this, a power cut could undo the rename and keep the deletions.
    await flush(dirname(path)).catch(ifMissing);
    await removeTrees([temp]);
  }
}
