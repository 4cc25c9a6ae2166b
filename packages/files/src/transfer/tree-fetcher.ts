import { errorCode } from '@intertie/common';
import type { Blob, FileSet } from '@intertie/protocol';
import { noop } from 'es-toolkit';
import type { ManifestCache } from '../blobs/manifests.ts';
import type { InputCache } from '../cache/input-cache.ts';
import { isDiskError } from '../space/free-space.ts';
import type { Download, Downloader } from './downloader.ts';
import { RefusedError } from './file-source.ts';

/** A download keeps several records for each of its blobs, so a large tree's are asked for this many at a time. */
const BLOBS_AT_ONCE = 2_048;

/**
 * Downloads and builds the trees that guests mount. The build is part of the transfer, so that it is over before
 * the guest is let start, and does not count as waiting in the queue.
 */
export class TreeFetcher {
  /** The fetches under way, by the name of their tree. Each resolves when it ends, even by failing. */
  readonly #running = new Map<string, Promise<void>>();

  constructor(
    private readonly downloader: Downloader,
    private readonly manifests: ManifestCache,
    private readonly cache: InputCache,
  ) {}

  /** For a tree that is built already, this does not depend on the number of its files. */
  async ensure(download: Download, set: FileSet): Promise<void> {
    const { blobStore, signal } = download;
    const name = this.cache.trees.nameOf(blobStore, set);
    while (this.#running.has(name)) await this.#running.get(name);
    signal.throwIfAborted();
    const fetching = this.#fetch(download, set, name).finally(() => this.#running.delete(name));
    this.#running.set(name, fetching.catch(noop));
    await fetching;
  }

  async #fetch(download: Download, set: FileSet, name: string): Promise<void> {
    const { blobStore, owner } = download;
    const { trees } = this.cache;
    this.cache.noteLookup(blobStore.pathOf(set.manifest.hash));
    // A pool's gateway serves the blobs to its workers, so it must notice if somebody has emptied the blob store.
    if (trees.use(name) && (await blobStore.has(set.manifest))) return;
    await this.#download(download, [set.manifest]);
    const batch: Blob[] = [];
    for (const blob of (await this.manifests.readTree(blobStore, set)).values())
      if (batch.push(blob) === BLOBS_AT_ONCE) await this.#download(download, batch.splice(0));
    await this.#download(download, batch);
    await trees.ensure(blobStore, set, owner).catch((error) => {
      if (isDiskError(error)) throw error;
      // Another try would not help, as with two names that this file system takes for one.
      throw new RefusedError(`a tree cannot be built on the site's file system (${errorCode(error)})`);
    });
  }

  #download(download: Download, blobs: Blob[]): Promise<void> {
    for (const { hash } of blobs) this.cache.noteLookup(download.blobStore.pathOf(hash));
    return this.downloader.ensure(download, blobs);
  }
}
