import type { ManifestEntry } from '@intertie/protocol';
import type { Blobs } from '../files/upload.ts';

/** A file, directory or link that tasks will see, and the way to read it on the user's side. */
export interface TreeSource {
  /** Where tasks see it. A directory at "/" takes the place of the host's system. */
  path: string;
  /** What it is, for messages and `status`: "--carry /data/ref", or an image's name with its digest. */
  label: string;
  /**
   * Two sources with the same identity have the same entries, so a tree that was sent before is not read again. It is
   * undefined if that cannot be promised.
   */
  identity: string | undefined;
  /** The size of its files, if that is known without reading them. A tree that is too large is then refused at once. */
  bytes?: number;
  /** A traced task gets a copy of its own, which must be a directory. Any other tree is read-only. */
  writable?: boolean;
  read(): Promise<TreeContent>;
}

export interface TreeContent extends Omit<Blobs, 'blobs'> {
  /** The entry `TREE_ROOT`, and all that lies beneath it. */
  entries: ManifestEntry[];
  /** Set if the tree has changed since its identity was taken. */
  hasChanged?: boolean;
}
