import { statSync } from 'node:fs';
import { UserError } from '@intertie/common';
import { type JobId, type JobSpec, uploaderOf } from '@intertie/core';
import {
  type BlobStore,
  type BlobStores,
  CorruptError,
  encodeTree,
  type ManifestCache,
  type PinOwner,
} from '@intertie/files';
import type { Blob, FileSet, ManifestEntry, Mount } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { RequestError } from '../util/request-error.ts';
import type { UserUploads } from './user-uploads.ts';

const REMEMBERED_TREES = 1_000;
/** Two changes within this time may leave a directory with the same change time. */
const COARSEST_FILE_TIME_MS = 2_000;

/** The trees that users' jobs mount. A tree is a manifest and its files, all among the uploads of one user. */
export class UserTrees {
  /**
   * The change time that a blob store's directory had when a tree was found whole in it, by the manifest's path.
   * Removing a blob changes that time, so until then the tree's files need not be looked for again.
   */
  readonly #foundWhole = new LRUCache<string, number>({ max: REMEMBERED_TREES });

  constructor(
    private readonly uploads: UserUploads,
    private readonly blobStores: BlobStores,
    private readonly manifests: ManifestCache,
  ) {}

  async store(user: string, entries: ManifestEntry[]): Promise<FileSet> {
    const { set, manifest } = encodeTree(entries);
    await this.uploads.receive(user, set.manifest, [manifest]);
    return set;
  }

  /** The tree's manifest if that has yet to be uploaded, and otherwise the files that have. Throws unless they fit. */
  missing(user: string, tree: FileSet): Promise<Blob[]> {
    return this.blobStores.pins.during(async (pinOwner) => {
      const missing = await this.#pinAndFindMissing(user, tree, pinOwner);
      const bytes = sumBy(missing, (blob) => blob.bytes);
      await this.uploads.checkSpace(user, bytes);
      const hasManifest = missing[0]?.hash !== tree.manifest.hash;
      if (missing.length > 0 && hasManifest) await this.uploads.announceTree(user, tree);
      return missing;
    });
  }

  /** Checks that the user has supplied all that the jobs mount, and pins it until `submit` has stored them. */
  withPinned(user: string, specs: JobSpec[], submit: () => Promise<JobId>): Promise<JobId> {
    const mounts = specs.flatMap((spec) =>
      (spec.work.mounts ?? []).filter(({ tree }) => uploaderOf(spec, tree) === user),
    );
    if (mounts.length === 0) return submit();
    const trees = new Map(mounts.map((mount) => [JSON.stringify(mount), mount]));
    const areTraced = specs.every(({ work }) => work.traced);
    const blobStore = this.#blobStoreOf(user);
    return this.blobStores.pins.during(async (pinOwner) => {
      for (const mount of trees.values()) await this.#pinAndCheck(user, mount, areTraced, pinOwner);
      const lists = await Promise.all([...trees.values()].map(({ tree }) => this.#blobsOf(blobStore, tree)));
      const job = await submit();
      for (const blobs of [mounts.map(({ tree }) => tree.manifest), ...lists])
        this.uploads.dropClaims(user, blobs.values());
      return job;
    });
  }

  /** The same for a tree that is to be published as an image. */
  withPinnedImage(user: string, tree: FileSet, publish: () => Promise<void>): Promise<void> {
    const blobStore = this.#blobStoreOf(user);
    return this.blobStores.pins.during(async (pinOwner) => {
      await this.#pinAndCheck(user, { path: '/', tree }, false, pinOwner);
      await publish();
      this.uploads.dropClaims(user, [tree.manifest, ...(await this.#blobsOf(blobStore, tree)).values()]);
    });
  }

  async #pinAndCheck(
    user: string,
    { path, tree, writable }: Mount,
    isTraced: boolean,
    pinOwner: PinOwner,
  ): Promise<void> {
    if ((await this.#pinAndFindMissing(user, tree, pinOwner)).length > 0)
      throw new RequestError(
        'gone',
        `The site lacks some of your files for ${path}. Upload them, and submit again.`,
      );
    const { isDirectory, isPartial } = await this.manifests.summaryOfTree(this.#blobStoreOf(user), tree);
    if (path === '/' && !isDirectory)
      throw new UserError('Only a directory can be mounted at "/". Give this tree another path.');
    if (writable && !isDirectory)
      throw new UserError(`Only a directory can be writable. Mount the one that holds ${path}.`);
    if (isPartial && !isTraced)
      throw new UserError(
        `The tree for ${path} has unsent or unlisted entries, as only a traced job's may. Send it whole.`,
      );
  }

  /** If nothing is missing, the tree is safe from a power cut too. */
  async #pinAndFindMissing(user: string, tree: FileSet, pinOwner: PinOwner): Promise<Blob[]> {
    if (!(await this.#blobStoreOf(user, pinOwner).has(tree.manifest))) return [tree.manifest];
    const blobStore = this.#blobStoreOf(user);
    const blobs = await this.#blobsOf(blobStore, tree);
    this.blobStores.pins.addAll(pinOwner, blobStore.dir, blobs);
    const [key, { ctimeMs }] = [blobStore.pathOf(tree.manifest.hash), statSync(blobStore.dir)];
    if (this.#foundWhole.get(key) === ctimeMs) return [];
    const isSettled = Date.now() - ctimeMs > COARSEST_FILE_TIME_MS;
    const missing = await blobStore.missing(blobs.values());
    if (missing.length > 0) return missing;
    await blobStore.sync();
    if (isSettled) this.#foundWhole.set(key, ctimeMs);
    return [];
  }

  #blobsOf(blobStore: BlobStore, tree: FileSet): ReturnType<ManifestCache['readTree']> {
    return this.manifests.readTree(blobStore, tree).catch((error) => {
      throw error instanceof CorruptError ? new UserError(`The tree is not valid: ${error.message}.`) : error;
    });
  }

  #blobStoreOf(user: string, pinOwner?: PinOwner): BlobStore {
    return this.blobStores.inputs({ kind: 'user', name: user }, pinOwner);
  }
}
