import { UserError } from '@intertie/common';
import type { JobId, JobSpec } from '@intertie/core';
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
import { RequestError } from '../util/request-error.ts';
import type { UserUploads } from './user-uploads.ts';

/** The trees that users' jobs mount. A tree is a manifest and its files, all among the uploads of one user. */
export class UserTrees {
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
    const mounts = specs.flatMap(({ work }) => work.mounts ?? []);
    if (mounts.length === 0) return submit();
    const trees = new Map(mounts.map((mount) => [JSON.stringify([mount.tree, mount.path === '/']), mount]));
    const blobStore = this.#blobStoreOf(user);
    return this.blobStores.pins.during(async (pinOwner) => {
      for (const mount of trees.values()) await this.#pinAndCheck(user, mount, pinOwner);
      await blobStore.sync();
      const lists = await Promise.all([...trees.values()].map(({ tree }) => this.#blobsOf(blobStore, tree)));
      const job = await submit();
      for (const blobs of [mounts.map(({ tree }) => tree.manifest), ...lists])
        this.uploads.dropClaims(user, blobs.values());
      return job;
    });
  }

  async #pinAndCheck(user: string, { path, tree }: Mount, pinOwner: PinOwner): Promise<void> {
    if ((await this.#pinAndFindMissing(user, tree, pinOwner)).length > 0)
      throw new RequestError(
        'gone',
        `The site lacks some of your files for ${path}. Upload them, and submit again.`,
      );
    if (path === '/' && !(await this.manifests.isDirectoryTree(this.#blobStoreOf(user), tree)))
      throw new UserError('Only a directory can be mounted at "/". Give this tree another path.');
  }

  async #pinAndFindMissing(user: string, tree: FileSet, pinOwner: PinOwner): Promise<Blob[]> {
    if (!(await this.#blobStoreOf(user, pinOwner).has(tree.manifest))) return [tree.manifest];
    const blobStore = this.#blobStoreOf(user);
    const blobs = await this.#blobsOf(blobStore, tree);
    this.blobStores.pins.addAll(pinOwner, blobStore.dir, blobs);
    return blobStore.missing(blobs.values());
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
