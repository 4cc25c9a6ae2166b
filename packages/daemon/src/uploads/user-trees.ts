import { UserError } from '@intertie/common';
import { type BlobStore, encodeTree, type ManifestCache } from '@intertie/files';
import type { FileSet, ManifestEntry } from '@intertie/protocol';
import type { UserUploads } from './user-uploads.ts';

/** The trees that users' jobs mount. A tree is a manifest and its files, all among the uploads of one user. */
export class UserTrees {
  constructor(
    private readonly uploads: UserUploads,
    private readonly manifests: ManifestCache,
  ) {}

  async store(user: string, entries: ManifestEntry[]): Promise<FileSet> {
    const { set, manifest } = encodeTree(entries);
    await this.uploads.receive(user, set.manifest, [manifest]);
    return set;
  }

  /** Throws unless the store has the tree's manifest and all its files. */
  async requireWhole(blobStore: BlobStore, tree: FileSet): Promise<void> {
    if (await blobStore.has(tree.manifest)) {
      const blobs = await this.manifests.readTree(blobStore, tree);
      if ((await blobStore.missing([...blobs.values()])).length === 0) return;
    }
    throw new UserError(`You have not uploaded all of the tree ${tree.manifest.hash}. Upload it first.`);
  }
}
