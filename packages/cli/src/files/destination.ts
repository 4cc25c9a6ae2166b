import {
  chmodSync,
  closeSync,
  lstatSync,
  lutimesSync,
  openSync,
  readlinkSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { FileEntry } from '@intertie/api';
import { fileTimeOf, UserError } from '@intertie/common';
import { pipe } from 'it-pipe';
import type { PlannedFile } from './download-plan.ts';
import { contentKey, FetchRecord } from './fetch-record.ts';
import { chunksOf, hashOf } from './hash.ts';
import { isInside } from './paths.ts';
import { type Replaced, ReplacedFiles } from './replaced-files.ts';
import { newTempPathIn, removeAbandonedTempFiles } from './temp-files.ts';

const OWNER_ALL = 0o700;
/** A fetched directory always gets these permissions, so that a later fetch can list it. */
const OWNER_READ_EXECUTE = 0o500;
const OWNER_WRITES = 0o200;
const SETGID = 0o2000;

/**
 * The directory that outputs are fetched to. A file of the user's is never overwritten without keeping a copy, and no
 * link that leads out of the directory is followed.
 */
export class Destination {
  readonly #record: FetchRecord;
  readonly #replaced: ReplacedFiles;
  readonly #newDirectories: FileEntry[] = [];
  readonly #preparedDirectories = new Set<string>();
  /** Read-only directories that are writable until the fetch ends, with their modes. */
  readonly #unlocked = new Map<string, number>();

  private constructor(private readonly root: string) {
    this.#record = new FetchRecord(root);
    this.#replaced = new ReplacedFiles(root);
  }

  static async open(dir: string): Promise<Destination> {
    await mkdir(dir, { recursive: true });
    return new Destination(await realpath(dir));
  }

  get replaced(): Replaced[] {
    return this.#replaced.list;
  }

  /** A directory that already exists keeps its mode. */
  async makeDirectory(entry: FileEntry): Promise<void> {
    const { root } = this;
    const target = join(root, entry.path);
    if (lstatSync(target, { throwIfNoEntry: false })) {
      const real = await realpath(target).catch(() => undefined);
      if (real === undefined || !isInside(root, real)) {
        throw new UserError(
          `${target} is a link that leads out of ${root}, and nothing is written through it. Choose another --to.`,
        );
      }
      if (statSync(real).isDirectory()) return;
      this.#makeWritable(dirname(target));
      if (await this.#holdsUsersData(entry)) this.#replaced.keep(entry.path);
      rmSync(target);
    }
    this.#makeWritable(dirname(target));
    await mkdir(target, { recursive: true, mode: (entry.mode ?? 0o777) | OWNER_ALL });
    this.#newDirectories.push(entry);
  }

  /** Whether the same bytes or link are already there. If so, they get the output's mode and time, once. */
  async reuse(entry: FileEntry): Promise<boolean> {
    const path = join(this.root, entry.path);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats || (entry.content && stats.size !== entry.content.bytes)) return false;
    if ((await contentKeyAt(path, stats)) !== contentKey(entry)) return false;
    if (this.#record.has(entry)) return true;
    const lacksExecutableBit = entry.mode === undefined && entry.executable && (stats.mode & 0o100) === 0;
    // Only its owner may set a file's mode and time.
    if (lacksExecutableBit || stats.uid !== process.getuid?.()) return false;
    setMetadata(path, entry);
    this.#record.add(entry, this.#record.writtenAt(entry.path) !== contentKey(entry));
    return true;
  }

  /** The file gets its final name only once it is complete and its hash has been checked. */
  save(entry: PlannedFile, chunks: AsyncIterable<Uint8Array>): Promise<void> {
    return this.#put(entry, async (tempPath) => {
      const file = openSync(tempPath, 'wx', entry.mode ?? (entry.executable ? 0o777 : 0o666));
      async function* write(source: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
        for await (const chunk of source) {
          writeFileSync(file, chunk);
          yield chunk;
        }
      }
      const { hash } = await pipe(chunks, write, hashOf).finally(() => closeSync(file));
      if (hash !== entry.content.hash)
        throw new UserError(
          `${join(this.root, entry.path)} arrived damaged, and was not written. Fetch again.`,
        );
    });
  }

  link(entry: FileEntry & { link: string }): Promise<void> {
    return this.#put(entry, async (tempPath) => symlinkSync(entry.link, tempPath));
  }

  /** Call this after a failure too, so that the user is told which files had already been replaced. */
  close(): void {
    this.#replaced.report();
    this.#record.save();
    for (const [dir, mode] of this.#unlocked) chmodSync(dir, mode);
    // Directories get their times last, because adding a file changes them.
    for (const entry of this.#newDirectories) {
      const path = join(this.root, entry.path);
      const inherited = statSync(path).mode & SETGID;
      setMetadata(path, { ...entry, mode: entry.mode && entry.mode | OWNER_READ_EXECUTE | inherited });
    }
  }

  /** A task can change a file in a read-only directory, but replacing that file here needs a writable one. */
  #makeWritable(dir: string): void {
    if (this.#preparedDirectories.has(dir)) return;
    this.#preparedDirectories.add(dir);
    const { mode, uid } = statSync(dir);
    if ((mode & OWNER_WRITES) === 0 && uid === process.getuid?.()) {
      chmodSync(dir, mode | OWNER_WRITES);
      this.#unlocked.set(dir, mode);
    }
    removeAbandonedTempFiles(dir);
  }

  /** Creates the entry under a temporary name and renames it. An existing link is replaced, not followed. */
  async #put(entry: FileEntry, make: (tempPath: string) => Promise<void>): Promise<void> {
    const path = join(this.root, entry.path);
    this.#makeWritable(dirname(path));
    const tempPath = newTempPathIn(dirname(path));
    try {
      await make(tempPath);
      setMetadata(tempPath, entry);
      // This is checked last, because the user may have edited the file during the download.
      if (await this.#holdsUsersData(entry)) this.#replaced.keep(entry.path);
      renameSync(tempPath, path);
      this.#record.add(entry, false);
    } catch (error) {
      rmSync(tempPath, { force: true });
      throw error;
    }
  }

  /** Whether the existing file is neither this output nor what an earlier fetch wrote, and so would be lost. */
  async #holdsUsersData(entry: FileEntry): Promise<boolean> {
    const path = join(this.root, entry.path);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return false;
    const written = this.#record.writtenAt(entry.path);
    if (written === undefined && stats.isFile() && stats.size !== entry.content?.bytes) return true;
    const existing = await contentKeyAt(path, stats);
    return existing === undefined || (existing !== written && existing !== contentKey(entry));
  }
}

async function contentKeyAt(path: string, stats: Stats): Promise<string | undefined> {
  if (stats.isSymbolicLink()) return contentKey({ link: readlinkSync(path) });
  return stats.isFile() ? contentKey({ content: await hashOf(chunksOf(path)) }) : undefined;
}

function setMetadata(path: string, { mode, mtimeUs, link }: FileEntry): void {
  if (mode !== undefined && link === undefined) chmodSync(path, mode);
  if (mtimeUs !== undefined) lutimesSync(path, new Date(), fileTimeOf(mtimeUs));
}
