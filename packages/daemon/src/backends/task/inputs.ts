import type { Stats } from 'node:fs';
import { chmod, constants, copyFile, mkdir, readFile, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Launch } from '@intertie/core';
import { type Blob, findClash, fixedParent, LIMITS, type ManifestEntry, parentsOf } from '@intertie/protocol';
import pLimit from 'p-limit';
import type { Manifests } from '../../staging/manifests.ts';
import { linkOrCopy, type Shelf } from '../../staging/shelf.ts';

/** bubblewrap reads the whole mount table for each mount, so they cost the square of their number. */
const MAX_FILE_MOUNTS = 64;
const FILES_AT_ONCE = 16;
/** Marks the small file under a mounted input, which holds that input's path. */
const STAND_IN_SECONDS = 1;

export interface Mount {
  source: string;
  /** Within the task's directory. */
  path: string;
}

interface InputSet {
  /** Of its manifest. */
  hash: string;
  entries: ManifestEntry[];
}

type File = ManifestEntry & { content: Blob };

function isFile(entry: ManifestEntry): entry is File {
  return entry.content !== undefined;
}

function topOf(path: string): string {
  return path.split('/', 1)[0] ?? path;
}

/** One launch's inputs, and the ways to put them in its directory without a copy for each task. */
export class Inputs {
  private constructor(
    private readonly shelf: Shelf,
    private readonly sets: InputSet[],
    private readonly outputs: string[],
  ) {}

  static async of(launch: Launch, shelf: Shelf, manifests: Manifests): Promise<Inputs> {
    const sets = await Promise.all(
      launch.inputs.map(async (set) => ({
        hash: set.manifest.hash,
        entries: (await manifests.read(shelf, set)).entries,
      })),
    );
    return new Inputs(shelf, sets, launch.outputs);
  }

  /** Every path that is there before the task runs. */
  paths(): Set<string> {
    const paths = [...this.#entries.map(({ path }) => path), ...this.outputs.map(fixedParent)];
    return new Set(paths.flatMap((path) => [...parentsOf(path), path]));
  }

  /** A task that renames a directory of inputs leaves their stand-ins in it. This finds the input that one hides. */
  async behind(
    path: string,
    { mtimeMs, size }: Stats,
  ): Promise<{ source: string; executable: boolean } | undefined> {
    if (mtimeMs !== 1000 * STAND_IN_SECONDS || size > LIMITS.pathBytes) return undefined;
    const named = await readFile(path, 'utf8');
    const file = this.#entries.filter(isFile).find((entry) => entry.path === named);
    return file && { source: this.shelf.pathOf(file.content.hash), executable: file.executable };
  }

  /** For a sandbox. Large files are mounted one by one, and directories of very many as a whole. */
  async mountIn(workDir: string): Promise<Mount[]> {
    const whole = this.#crowdedDirectories();
    const entries = this.#entries.filter(({ path }) => !whole.has(topOf(path)));
    const files = entries.filter(isFile).sort((a, b) => b.content.bytes - a.content.bytes);
    await this.#makeDirectories(workDir, entries);
    await pLimit(FILES_AT_ONCE).map(files.slice(MAX_FILE_MOUNTS), (file) =>
      this.#copy(file, join(workDir, file.path)),
    );

    const mounts: Mount[] = [];
    for (const file of files.slice(0, MAX_FILE_MOUNTS)) {
      mounts.push({ source: await this.#source(file), path: file.path });
      // One at the top is a mount point itself, and cannot be moved.
      if (!file.path.includes('/')) continue;
      await writeFile(join(workDir, file.path), file.path);
      await utimes(join(workDir, file.path), STAND_IN_SECONDS, STAND_IN_SECONDS);
    }
    for (const [path, { hash, entries }] of whole) {
      const tree = await this.shelf.derived(hash, 'tree', (root) => this.#linkAll(root, entries));
      mounts.push({ source: join(tree, path), path });
    }
    return mounts;
  }

  /** With no sandbox. Root may write to read-only files, so its tasks get copies. */
  async placeIn(workDir: string): Promise<void> {
    await this.#makeDirectories(workDir, this.#entries);
    if (process.getuid?.() !== 0) await this.#linkAll(workDir, this.#entries);
    else
      await pLimit(FILES_AT_ONCE).map(this.#entries.filter(isFile), (file) =>
        this.#copy(file, join(workDir, file.path)),
      );
  }

  get #entries(): ManifestEntry[] {
    return this.sets.flatMap(({ entries }) => entries);
  }

  /** Those that one set has to itself and no declared output lies in, fullest first, until few files are left. */
  #crowdedDirectories(): Map<string, InputSet> {
    const tops = new Map<string, { files: number; sets: Set<InputSet> }>();
    for (const set of this.sets) {
      for (const entry of set.entries.filter(({ path }) => path.includes('/'))) {
        const top = tops.get(topOf(entry.path)) ?? { files: 0, sets: new Set() };
        tops.set(topOf(entry.path), { files: top.files + Number(isFile(entry)), sets: top.sets.add(set) });
      }
    }
    for (const pattern of this.outputs) tops.delete(topOf(pattern));

    const whole = new Map<string, InputSet>();
    let left = this.#entries.filter(isFile).length;
    for (const [path, { files, sets }] of [...tops].sort(([, a], [, b]) => b.files - a.files)) {
      const [set, other] = sets;
      if (left <= MAX_FILE_MOUNTS || whole.size >= MAX_FILE_MOUNTS) break;
      if (!set || other) continue;
      whole.set(path, set);
      left -= files;
    }
    return whole;
  }

  /** Declared outputs find their directories made, as they would where the job was submitted. */
  async #makeDirectories(workDir: string, entries: ManifestEntry[]): Promise<void> {
    const clash = findClash(this.#entries);
    if (clash !== undefined) throw new Error(`two inputs are both called ${JSON.stringify(clash)}`);
    await makeParents(workDir, entries);
    for (const pattern of this.outputs) {
      // If an input is in the way, the output will be reported as missing.
      await mkdir(join(workDir, fixedParent(pattern)), { recursive: true }).catch(() => undefined);
    }
  }

  async #linkAll(root: string, entries: ManifestEntry[]): Promise<void> {
    await makeParents(root, entries);
    await pLimit(FILES_AT_ONCE).map(entries.filter(isFile), async (file) =>
      linkOrCopy(await this.#source(file), join(root, file.path)),
    );
  }

  /** The same bytes may be a program in one job and data in another, and a file has one mode. */
  async #source(file: File): Promise<string> {
    const { hash } = file.content;
    return file.executable
      ? this.shelf.derived(hash, 'x', (path) => this.#copy(file, path))
      : this.shelf.pathOf(hash);
  }

  async #copy({ content, executable }: File, path: string): Promise<void> {
    await copyFile(this.shelf.pathOf(content.hash), path, constants.COPYFILE_FICLONE);
    await chmod(path, executable ? 0o555 : 0o444);
  }
}

async function makeParents(root: string, entries: ManifestEntry[]): Promise<void> {
  const dirs = new Set(entries.map((entry) => (isFile(entry) ? dirname(entry.path) : entry.path)));
  for (const dir of dirs) await mkdir(join(root, dir), { recursive: true });
}
