import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  ftruncateSync,
  linkSync,
  lutimesSync,
  mkdirSync,
  openSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { cloneMode, fileTimeOf, microsecondsOf, SMALL_FILE_BYTES } from '@intertie/common';
import { type Blob, isDirectory, type ManifestEntry, TREE_ROOT } from '@intertie/protocol';
import { attempt } from 'es-toolkit';
import type { BlobStore } from '../blobs/blob-store.ts';
import { pacer } from '../io/pacing.ts';
import { type AdmitCopies, roomTakenBy } from '../space/spool-space.ts';

type FileEntry = ManifestEntry & { content: Blob };

/** Makes the entries of a checked manifest at the new path `root`, with their exact modes and times. */
export class TreeBuilder {
  readonly #pace = pacer();
  /** The inodes of the blobs that this tree links to. Each is linked once, so that equal files stay two files. */
  readonly #linkedInodes = new Set<number>();
  /** The directories, unsent files, symbolic links and second names, which are finished once all files are there. */
  readonly #deferred: ManifestEntry[] = [];
  #bytes = 0;

  constructor(
    private readonly root: string,
    private readonly blobStore: BlobStore,
    private readonly admit: AdmitCopies,
    /** The files of a writable tree are never links to blobs. */
    private readonly options: { isWritable?: boolean } = {},
  ) {}

  /** Returns the room that the tree takes beyond the blobs that it links to. */
  async build(batches: Iterable<readonly ManifestEntry[]>): Promise<number> {
    for (const entries of batches) await this.#add(entries);
    for (const { path, hardLink } of this.#deferred) {
      if (hardLink !== undefined) linkSync(this.#pathOf({ path: hardLink }), this.#pathOf({ path }));
      await this.#pace();
    }
    // Symbolic links come after every directory and file, so that nothing can be written through one.
    // Children come before their parents, since filling a directory changes its time, and its mode may forbid that.
    const unfinished = this.#deferred.filter(({ hardLink }) => hardLink === undefined);
    for (const entry of unfinished.reverse()) {
      if (entry.link !== undefined) symlinkSync(entry.link, this.#pathOf(entry));
      this.#setModeAndTime(entry);
      await this.#pace();
    }
    return this.#bytes;
  }

  async #add(entries: readonly ManifestEntry[]): Promise<void> {
    const copies: FileEntry[] = [];
    const sizes: { bytes: number }[] = [];
    for (const entry of entries) {
      if (isDirectory(entry)) mkdirSync(this.#pathOf(entry));
      if (entry.unsentBytes !== undefined) makeSparseFile(this.#pathOf(entry), entry.unsentBytes);
      if (!isFirstNameOfFile(entry)) {
        this.#deferred.push(entry);
        if (entry.hardLink === undefined) sizes.push({ bytes: 0 });
      } else if (this.options.isWritable || !this.#linkToBlob(entry)) {
        copies.push(entry);
        sizes.push(entry.content);
      }
      await this.#pace();
    }
    await this.admit(sizes, async (mustClone) => {
      for (const entry of copies) await this.#copy(entry, cloneMode(mustClone) | constants.COPYFILE_EXCL);
    });
    this.#bytes += roomTakenBy(sizes);
  }

  /**
   * A hard link takes no room, but shares its mode and time with the blob. So the blob must have the right ones
   * already, or have no other name. This is synchronous, so that no other build can link the blob in between.
   */
  #linkToBlob(entry: FileEntry): boolean {
    const blobPath = this.blobStore.pathOf(entry.content.hash);
    const { ino, nlink, mode, mtimeNs } = statSync(blobPath, { bigint: true });
    const isExact = Number(mode & 0o7777n) === modeOf(entry) && microsecondsOf(mtimeNs) === entry.mtimeUs;
    const mayChange = nlink === 1n && (modeOf(entry) & constants.S_IRUSR) !== 0;
    if (!(isExact || mayChange) || this.#linkedInodes.has(Number(ino))) return false;
    const [error] = attempt(() => linkSync(blobPath, this.#pathOf(entry)));
    if (error) return false;
    this.#linkedInodes.add(Number(ino));
    if (!isExact) this.#setModeAndTime(entry);
    return true;
  }

  async #copy(entry: FileEntry, copyMode: number): Promise<void> {
    const copy = entry.content.bytes <= SMALL_FILE_BYTES ? copyFileSync : copyFile;
    await copy(this.blobStore.pathOf(entry.content.hash), this.#pathOf(entry), copyMode);
    this.#setModeAndTime(entry);
    await this.#pace();
  }

  #setModeAndTime(entry: ManifestEntry): void {
    const path = this.#pathOf(entry);
    if (entry.link === undefined) chmodSync(path, modeOf(entry));
    if (entry.mtimeUs !== undefined) lutimesSync(path, new Date(), fileTimeOf(entry.mtimeUs));
  }

  #pathOf({ path }: { path: string }): string {
    return this.root + path.slice(TREE_ROOT.length);
  }
}

function makeSparseFile(path: string, bytes: number): void {
  const file = openSync(path, 'wx');
  try {
    ftruncateSync(file, bytes);
  } finally {
    closeSync(file);
  }
}

function isFirstNameOfFile(entry: ManifestEntry): entry is FileEntry {
  return entry.content !== undefined && entry.hardLink === undefined;
}

function modeOf(entry: ManifestEntry): number {
  return entry.mode ?? (entry.executable || isDirectory(entry) ? 0o755 : 0o644);
}
