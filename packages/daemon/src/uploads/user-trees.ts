import { UserError } from '@intertie/common';
import type { JobId, JobSpec } from '@intertie/core';
import {
  type BlobStore,
  type BlobStores,
  CorruptError,
  encodeTree,
  type ManifestCache,
} from '@intertie/files';
import type { FileSet, ManifestEntry } from '@intertie/protocol';
import { uniqBy } from 'es-toolkit';
import { RequestError } from '../util/request-error.ts';
import type { UserUploads } from './user-uploads.ts';

/** Submissions that mount the same tree share its pins, which would otherwise take megabytes for each of them. */
class SharedPinOwner {
  submissions = 0;

  get isOver(): boolean {
    return this.submissions === 0;
  }
}

/** The trees that users' jobs mount. A tree is a manifest and its files, all among the uploads of one user. */
export class UserTrees {
  /** By user and manifest. An owner lives for as long as it has pins. */
  readonly #pinOwners = new Map<string, WeakRef<SharedPinOwner>>();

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

  async isWhole(user: string, tree: FileSet): Promise<boolean> {
    return (
      (await this.#hashesIfWhole(this.blobStores.inputs({ kind: 'user', name: user }), tree)) !== undefined
    );
  }

  /** Checks that the user has supplied all that the jobs mount, and pins it until `submit` has stored them. */
  async withPinned(user: string, specs: JobSpec[], submit: () => Promise<JobId>): Promise<JobId> {
    const mounts = specs.flatMap(({ work }) => work.mounts ?? []);
    if (mounts.length === 0) return submit();
    const owners: SharedPinOwner[] = [];
    const used: string[][] = [];
    try {
      for (const { path, tree } of uniqBy(mounts, (mount) => JSON.stringify(mount.tree))) {
        const owner = this.#pinOwnerOf(`${user}/${tree.manifest.hash}`);
        owner.submissions++;
        owners.push(owner);
        const hashes = await this.#hashesIfWhole(
          this.blobStores.inputs({ kind: 'user', name: user }, owner),
          tree,
        );
        if (!hashes)
          throw new RequestError(
            'gone',
            `The site lacks some of your files for ${path}. Upload them, and submit again.`,
          );
        used.push(hashes);
      }
      await this.blobStores.inputs({ kind: 'user', name: user }).sync();
      const job = await submit();
      this.uploads.dropClaims(user, used.flat());
      return job;
    } finally {
      for (const owner of owners) owner.submissions--;
    }
  }

  async #hashesIfWhole(blobStore: BlobStore, tree: FileSet): Promise<string[] | undefined> {
    if (!(await blobStore.has(tree.manifest))) return undefined;
    const list = await this.manifests.readTree(blobStore, tree).catch((error) => {
      throw error instanceof CorruptError ? new UserError(`The tree is not valid: ${error.message}.`) : error;
    });
    const blobs = [tree.manifest, ...list.values()];
    return (await blobStore.missing(blobs)).length === 0 ? blobs.map(({ hash }) => hash) : undefined;
  }

  #pinOwnerOf(key: string): SharedPinOwner {
    for (const [other, owner] of this.#pinOwners) if (!owner.deref()) this.#pinOwners.delete(other);
    const owner = this.#pinOwners.get(key)?.deref() ?? new SharedPinOwner();
    this.#pinOwners.set(key, new WeakRef(owner));
    return owner;
  }
}
