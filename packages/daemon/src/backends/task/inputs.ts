import { type BigIntStats, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { microsecondsOf } from '@intertie/api';
import type { Launch } from '@intertie/core';
import { findClash, fixedParent, isDirectory, type ManifestEntry, parentsOf } from '@intertie/protocol';
import type { Before } from '../../staging/collect.ts';
import { hashFile } from '../../staging/file-hash.ts';
import type { Manifests } from '../../staging/manifests.ts';
import type { Shelf } from '../../staging/shelf.ts';
import type { AttemptDir } from './attempt-dir.ts';
import { type CopyOptions, copyEntries, modeOf, sizesOf } from './copy-entries.ts';
import { type Placed, readPlaced } from './large-inputs.ts';
import type { SharedTrees } from './shared-trees.ts';

export const DEFAULT_UMASK = 0o022;
/** Inputs that cost no more than this are copied for each task. */
const SMALL_BYTES = 16 * 2 ** 20;
/** Making a file costs about as much as copying this many bytes. */
const BYTES_PER_ENTRY = 2 ** 16;

function costOf(entries: readonly ManifestEntry[]): number {
  return entries.reduce((sum, { content }) => sum + BYTES_PER_ENTRY + (content?.bytes ?? 0), 0);
}

function topOf(path: string): string {
  return path.split('/', 1)[0] ?? path;
}

/** An overlay cannot rename a directory of its lower layer in one step, so small directories stay out of that. */
function splitShared(entries: ManifestEntry[]): { copied: ManifestEntry[]; inTree: ManifestEntry[] } {
  if (costOf(entries) <= SMALL_BYTES) return { copied: entries, inTree: [] };
  const costs = new Map<string, number>();
  for (const entry of entries.filter((each) => each.path.includes('/') || isDirectory(each)))
    costs.set(topOf(entry.path), (costs.get(topOf(entry.path)) ?? 0) + costOf([entry]));
  const small = new Set<string>();
  let left = SMALL_BYTES;
  for (const [top, cost] of [...costs].sort(([, a], [, b]) => a - b)) {
    left -= cost;
    if (left >= 0) small.add(top);
  }
  return {
    copied: entries.filter(({ path }) => small.has(topOf(path))),
    inTree: entries.filter(({ path }) => !small.has(topOf(path))),
  };
}

/** One launch's inputs: how they get into its directory, and what it did to them. */
export class Inputs {
  /** Every path that is there before the task runs, the directories that its outputs spell out included. */
  readonly #byPath = new Map<string, ManifestEntry>();
  readonly #outputDirectories: string[];

  private constructor(
    private readonly launch: Launch,
    private readonly shelf: Shelf,
    private readonly shared: ManifestEntry[],
    private readonly own: ManifestEntry[],
  ) {
    const entries = [...shared, ...own];
    for (const entry of entries) this.#byPath.set(entry.path, entry);
    // If an input is in the way, the output will be reported as missing.
    this.#outputDirectories = launch.outputs
      .map(fixedParent)
      .filter((path) => path !== '' && [...parentsOf(path), path].every((part) => this.#isNoLeaf(part)));
    for (const path of [
      ...entries.map((entry) => entry.path),
      ...this.#outputDirectories.map((dir) => `${dir}/`),
    ])
      for (const parent of parentsOf(path))
        if (!this.#byPath.has(parent)) this.#byPath.set(parent, { path: parent, executable: false });
  }

  static async of(launch: Launch, shelf: Shelf, manifests: Manifests): Promise<Inputs> {
    const sets = await Promise.all(
      launch.inputs.map(async (set) => (await manifests.read(shelf, set)).entries),
    );
    const shared = (launch.hasSharedInputs && sets.shift()) || [];
    return new Inputs(launch, shelf, shared, sets.flat());
  }

  /** Copies all but the large shared inputs into `work`, and returns the tree of those. */
  async place(
    dir: AttemptDir,
    trees: SharedTrees,
    copying: Omit<CopyOptions, 'umask'>,
  ): Promise<{ tree: string | undefined; treeFiles: { bytes: number }[]; isLarge: boolean }> {
    const clash = this.own.length > 0 ? findClash([...this.shared, ...this.own]) : undefined;
    if (clash !== undefined) throw new Error(`two inputs are both called ${JSON.stringify(clash)}`);
    const options = { ...copying, umask: this.#umask };
    const { copied, inTree } = splitShared(this.shared);
    const id = `${this.shelf.dir} ${this.launch.inputs[0]?.manifest.hash} ${this.#umask}`;
    const build = (path: string): Promise<void> => {
      mkdirSync(path);
      return copyEntries(inTree, this.shelf, path, options);
    };
    const tree = inTree.length > 0 ? await trees.use(dir, id, build) : undefined;
    const entries = this.#withDirectories([...copied, ...this.own], new Set(inTree.map(({ path }) => path)));
    await copyEntries(entries, this.shelf, dir.path('work'), options);
    return {
      tree,
      treeFiles: sizesOf(inTree),
      isLarge: tree !== undefined || costOf(this.own) > SMALL_BYTES,
    };
  }

  /** For collecting the outputs, once the task has ended. */
  async before(dir: AttemptDir): Promise<Before> {
    const placed = await readPlaced(dir);
    return {
      entryAt: (path) => this.#byPath.get(path),
      hasSameBytes: async ({ path, content }, stats) =>
        Number(stats.size) === content?.bytes &&
        (isUntouched(path, stats, placed) || (await hashFile(join(dir.path('work'), path))) === content.hash),
      hasSameMetadata: (entry, stats) =>
        (entry.link !== undefined || Number(stats.mode & 0o777n) === modeOf(entry, this.#umask)) &&
        (entry.mtimeUs === undefined || microsecondsOf(stats.mtimeNs) === entry.mtimeUs),
    };
  }

  get #umask(): number {
    return this.launch.umask ?? DEFAULT_UMASK;
  }

  #isNoLeaf(path: string): boolean {
    const entry = this.#byPath.get(path);
    return entry === undefined || isDirectory(entry);
  }

  /** Adds the directories that the entries and the outputs lie in. One that the tree has too must let its files in. */
  #withDirectories(entries: ManifestEntry[], inTree: ReadonlySet<string>): ManifestEntry[] {
    const paths = [...entries.map(({ path }) => path), ...this.#outputDirectories];
    return [...new Set(paths.flatMap((path) => [...parentsOf(path), path]))].flatMap((path) => {
      const entry = this.#byPath.get(path);
      if (!entry) return [];
      return inTree.has(path) ? { ...entry, mode: modeOf(entry, this.#umask) | 0o700 } : entry;
    });
  }
}

/** A task can set a file's modification time back, but not its change time. */
function isUntouched(path: string, { ino, ctimeNs }: BigIntStats, placed: Placed | undefined): boolean {
  return placed !== undefined && ctimeNs < placed.listedAtNs && placed.files.has(`${ino} ${path}`);
}
