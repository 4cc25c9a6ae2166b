import { type BigIntStats, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { microsecondsOf } from '@intertie/common';
import type { Launch } from '@intertie/core';
import { type BlobStore, hashFile, type InitialFiles, type ManifestCache } from '@intertie/files';
import {
  findPathConflict,
  fixedParent,
  isDirectory,
  type ManifestEntry,
  withParents,
} from '@intertie/protocol';
import { DEFAULT_UMASK } from '../scripts/command.ts';
import type { AttemptDir } from '../spool/attempt-dir.ts';
import { type CopyOptions, copyEntries, modeOf } from './copy-entries.ts';
import { type PlacedFiles, readPlacedFiles } from './large-inputs.ts';
import { areLarge, indexByPath, type SharedLayout, sharedLayoutOf } from './shared-layout.ts';
import type { SharedTrees } from './shared-trees.ts';

/** The first release gave this modification time to the file that an input was mounted over. */
const MOUNT_POINT_MTIME_NS = 1_000_000_000n;

interface Placement {
  /** The directory with the large shared inputs, which are not yet in `work`. */
  tree: string | undefined;
  inTree: ManifestEntry[];
  hasLargeCopies: boolean;
}

/** Copies a launch's inputs into the attempt's directory, and later tells which of them the task changed. */
export class Inputs {
  /** The task's own inputs, with the directories that they and its outputs lie in. */
  readonly #ownByPath: Map<string, ManifestEntry>;
  readonly #outputDirectories: string[];

  private constructor(
    private readonly launch: Launch,
    private readonly blobStore: BlobStore,
    private readonly shared: SharedLayout,
    private readonly own: ManifestEntry[],
  ) {
    this.#ownByPath = indexByPath(own);
    // If an input is in the way, the output will be reported as missing.
    this.#outputDirectories = launch.outputs
      .map(fixedParent)
      .filter((path) => path !== '' && allWithParents([path]).every((part) => this.#mayBeDirectory(part)));
    for (const path of allWithParents(this.#outputDirectories))
      if (!this.#entryAt(path)) this.#ownByPath.set(path, { path, executable: false });
  }

  static async of(launch: Launch, blobStore: BlobStore, manifests: ManifestCache): Promise<Inputs> {
    const sets = await Promise.all(
      launch.inputs.map(async (set) => (await manifests.read(blobStore, set)).entries),
    );
    const shared = (launch.hasSharedInputs && sets.shift()) || [];
    return new Inputs(launch, blobStore, sharedLayoutOf(shared), sets.flat());
  }

  /** Copies all but the large shared inputs into `work`. */
  async place(dir: AttemptDir, trees: SharedTrees, copying: Omit<CopyOptions, 'umask'>): Promise<Placement> {
    const { byPath, copied, inTree } = this.shared;
    const ownPaths = this.own.map(({ path }) => path);
    const sharedAtSamePaths = allWithParents(ownPaths).flatMap((path) => byPath.get(path) ?? []);
    const clash = findPathConflict([...this.own, ...sharedAtSamePaths]);
    if (clash !== undefined) throw new Error(`two inputs are both called ${JSON.stringify(clash)}`);
    const options = { ...copying, umask: this.#umask };
    const id = `${this.blobStore.dir} ${this.launch.inputs[0]?.manifest.hash} ${this.#umask}`;
    const build = (path: string): Promise<void> => {
      mkdirSync(path);
      return copyEntries(inTree, this.blobStore, path, options);
    };
    const tree = inTree.length > 0 ? await trees.use(dir, id, build) : undefined;
    const entries = this.#withDirectories([...copied, ...this.own]);
    await copyEntries(entries, this.blobStore, dir.path('work'), options);
    return { tree, inTree, hasLargeCopies: areLarge(this.own) };
  }

  /** Describes what was in `work` before the task ran, so that only new and changed files become outputs. */
  async initialFiles(dir: AttemptDir): Promise<InitialFiles> {
    const placed = await readPlacedFiles(dir);
    const wereMounted = this.#wereMounted(dir);
    const matches = async ({ path, content }: ManifestEntry, stats: BigIntStats): Promise<boolean> =>
      Number(stats.size) === content?.bytes &&
      (isUntouched(path, stats, placed) || (await hashFile(join(dir.path('work'), path))) === content.hash);
    return {
      entryAt: (path) => this.#entryAt(path),
      isMountPoint: ({ mtimeNs }) => wereMounted && mtimeNs === MOUNT_POINT_MTIME_NS,
      hasSameBytes: async (entry, stats) => wereMounted || matches(entry, stats),
      hasSameMetadata: (entry, stats) =>
        (entry.link !== undefined || Number(stats.mode & 0o777n) === modeOf(entry, this.#umask)) &&
        (entry.mtimeUs === undefined || microsecondsOf(stats.mtimeNs) === entry.mtimeUs),
    };
  }

  /**
   * The first release mounted a sandboxed task's inputs from the blob store, so `work` holds only their mount points.
   * Such a task can outlast an upgrade. Its scripts show how it was started, whatever the site's isolation is today.
   */
  #wereMounted(dir: AttemptDir): boolean {
    if (this.launch.exactOutputs || this.launch.inputs.length === 0) return false;
    return (dir.read('wrapper') + dir.read('rank')).includes(`/files/${basename(this.blobStore.dir)}/`);
  }

  get #umask(): number {
    return this.launch.umask ?? DEFAULT_UMASK;
  }

  /** The entry that is at `path` before the task runs. */
  #entryAt(path: string): ManifestEntry | undefined {
    return this.shared.byPath.get(path) ?? this.#ownByPath.get(path);
  }

  #mayBeDirectory(path: string): boolean {
    const entry = this.#entryAt(path);
    return entry === undefined || isDirectory(entry);
  }

  /** Adds the directories that the entries and the outputs lie in. */
  #withDirectories(entries: ManifestEntry[]): ManifestEntry[] {
    const paths = [...entries.map(({ path }) => path), ...this.#outputDirectories];
    return allWithParents(paths).flatMap((path) => {
      const entry = this.#entryAt(path);
      if (!entry) return [];
      // A directory that the shared tree has too must be writable, for the tree's files.
      return this.shared.treePaths.has(path) ? { ...entry, mode: modeOf(entry, this.#umask) | 0o700 } : entry;
    });
  }
}

function allWithParents(paths: string[]): string[] {
  return [...new Set(paths.flatMap(withParents))];
}

/** This compares change times, because a task can set a file's modification time back. */
function isUntouched(path: string, { ino, ctimeNs }: BigIntStats, placed: PlacedFiles | undefined): boolean {
  return placed !== undefined && ctimeNs < placed.listedAtNs && placed.files.has(`${ino} ${path}`);
}
