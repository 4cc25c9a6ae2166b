import { isDirectory, type ManifestEntry, parentsOf, SANDBOX_DIRS, TEMPORARY_DIRS } from '@intertie/protocol';

/** A mount of a traced task, with the entries of its manifest. */
export interface GivenTree {
  path: string;
  entries: readonly ManifestEntry[];
}

export type Entry =
  | { kind: 'file' }
  /** `holdsSystem` marks a parent of a mount, in which the system may have other names. */
  | { kind: 'directory'; holdsSystem?: boolean }
  | { kind: 'link'; target: string };

const TEMPORARY = [...Object.values(TEMPORARY_DIRS), '/dev/shm'];

export function isTemporary(path: string): boolean {
  return TEMPORARY.some((dir) => path.startsWith(`${dir}/`));
}

/** The trees' entries with their absolute paths, apart from an image's, and those that another mount hides. */
export function* visibleEntries(trees: readonly GivenTree[]): Generator<[string, ManifestEntry]> {
  for (const tree of trees.filter(({ path }) => path !== '/')) {
    const inner = trees.filter(({ path }) => path.startsWith(`${tree.path}/`)).map(({ path }) => `${path}/`);
    for (const entry of tree.entries) {
      const path = `${tree.path}${entry.path.slice('root'.length)}`;
      if (!inner.some((mount) => `${path}/`.startsWith(mount))) yield [path, entry];
    }
  }
}

/** What lies at each path when the task starts. The system's files are left out, since no task can change them. */
export function givenFiles(trees: readonly GivenTree[]): Map<string, Entry> {
  const files = new Map<string, Entry>();
  const mounts = new Set(trees.map(({ path }) => path));
  for (const [path, entry] of visibleEntries(trees)) files.set(path, entryOf(entry));
  const ownDirs = [...TEMPORARY, SANDBOX_DIRS.work];
  for (const path of ownDirs) files.set(path, DIRECTORY);
  for (const path of [...ownDirs, ...mounts].flatMap(parentsOf))
    if (!files.has(path)) files.set(path, { kind: 'directory', holdsSystem: true });
  return files;
}

export const FILE: Entry = { kind: 'file' };
export const DIRECTORY: Entry = { kind: 'directory' };

function entryOf(entry: ManifestEntry): Entry {
  if (entry.link !== undefined) return { kind: 'link', target: entry.link };
  return isDirectory(entry) ? DIRECTORY : FILE;
}
