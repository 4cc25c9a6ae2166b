import { isDirectory, type ManifestEntry, parentsOf } from '@intertie/protocol';
import { partition, sumBy } from 'es-toolkit';

/** Inputs that cost no more than this are copied for each task. */
const SMALL_BYTES = 16 * 2 ** 20;
/** Making a file costs about as much as copying this many bytes. */
const BYTES_PER_ENTRY = 2 ** 16;

/** Which of a job's shared inputs are copied for each task, and which are copied once into a shared tree. */
export interface SharedLayout {
  byPath: ReadonlyMap<string, ManifestEntry>;
  copied: ManifestEntry[];
  inTree: ManifestEntry[];
  treePaths: ReadonlySet<string>;
}

/** Layouts are cached, because every task of a sweep has the same list of entries, which may be long. */
const layouts = new WeakMap<ManifestEntry[], SharedLayout>();

export function sharedLayoutOf(entries: ManifestEntry[]): SharedLayout {
  const layout = layouts.get(entries) ?? layOut(entries);
  layouts.set(entries, layout);
  return layout;
}

export function areLarge(entries: readonly ManifestEntry[]): boolean {
  return sumBy(entries, costOf) > SMALL_BYTES;
}

/** The entries by path, with the directories that they lie in. */
export function indexByPath(entries: readonly ManifestEntry[]): Map<string, ManifestEntry> {
  const byPath = new Map(entries.map((entry) => [entry.path, entry]));
  for (const parent of entries.flatMap(({ path }) => parentsOf(path)))
    if (!byPath.has(parent)) byPath.set(parent, { path: parent, executable: false });
  return byPath;
}

function layOut(entries: ManifestEntry[]): SharedLayout {
  const small = areLarge(entries) ? smallDirectories(entries) : undefined;
  const [copied, inTree] = partition(entries, ({ path }) => small?.has(topOf(path)) ?? true);
  return { byPath: indexByPath(entries), copied, inTree, treePaths: new Set(inTree.map(({ path }) => path)) };
}

/** An overlay cannot rename a directory of its lower layer in one step, so small directories stay out of the tree. */
function smallDirectories(entries: ManifestEntry[]): Set<string> {
  const costs = new Map<string, number>();
  for (const entry of entries.filter((each) => each.path.includes('/') || isDirectory(each)))
    costs.set(topOf(entry.path), (costs.get(topOf(entry.path)) ?? 0) + costOf(entry));
  const small = new Set<string>();
  let left = SMALL_BYTES;
  for (const [top, cost] of [...costs].sort(([, a], [, b]) => a - b)) {
    left -= cost;
    if (left >= 0) small.add(top);
  }
  return small;
}

function costOf({ content }: ManifestEntry): number {
  return BYTES_PER_ENTRY + (content?.bytes ?? 0);
}

function topOf(path: string): string {
  return path.split('/', 1)[0] ?? path;
}
