import { createHash } from 'node:crypto';
import { type ManifestEntry, TREE_ROOT } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import { FileIndex } from '../files/file-index.ts';
import { hashAll } from '../files/hash-entries.ts';
import type { LeftOut } from '../files/left-out.ts';
import { isDiskFile, type LocalEntry } from '../files/local-entry.ts';
import type { TreeContent, TreeSource } from './tree-source.ts';
import { TreeWalker, type WalkRules } from './tree-walker.ts';

/** A tree of files on the user's disk. Its paths are absolute, as a task sees them. */
export interface CarriedTree extends TreeSource {
  /** The paths of all its entries. */
  paths: Set<string>;
  /** Its regular files, each with the real path that it is read from. */
  files: { path: string; source: string; bytes: number; executable: boolean }[];
  /** The paths of its symbolic links. */
  links: string[];
  leftOut: LeftOut[];
}

export function isCarried(tree: TreeSource): tree is CarriedTree {
  return 'paths' in tree && tree.path !== '/';
}

/** The tree at `path` that `fill` puts together. By default it is what lies at that path on disk. */
export function carriedTree(
  path: string,
  rules: WalkRules,
  fill = (walker: TreeWalker): void => walker.add(path),
): CarriedTree {
  const index = new FileIndex(path);
  const walker = new TreeWalker(rules, index);
  fill(walker);
  walker.leaveOutAliases();
  const { entries, hardLinks, leftOut } = walker;
  const seenAt = (entry: LocalEntry): string => path + entry.path.slice(TREE_ROOT.length);
  const files = entries.filter(isDiskFile);
  return {
    path,
    label: rules.label,
    identity: identityOf(walker),
    bytes: sumBy(files, (file) => (hardLinks.has(file.path) ? 0 : file.bytes)),
    read: () => read(entries, hardLinks, index),
    paths: new Set(entries.map(seenAt)),
    files: files.map((file) => {
      const { source, bytes, executable } = file;
      return { path: seenAt(file), source, bytes, executable };
    }),
    links: entries.filter(({ kind }) => kind === 'link').map(seenAt),
    leftOut,
  };
}

function identityOf({ entries, hardLinks }: TreeWalker): string | undefined {
  const lines: string[] = [];
  for (const entry of entries) {
    const { kind, path, mode, mtimeUs } = entry;
    if (kind === 'file' && !entry.version) return undefined;
    // No path holds a zero byte.
    const content = kind === 'file' ? `${entry.source}\0${entry.version?.stamp}\0${hardLinks.get(path)}` : '';
    lines.push(`${kind} ${mode} ${mtimeUs} ${path}\0${kind === 'link' ? entry.target : content}\0`);
  }
  return `disk 2 ${createHash('sha256').update(lines.join('')).digest('hex')}`;
}

async function read(
  local: LocalEntry[],
  hardLinks: Map<string, string>,
  index: FileIndex,
): Promise<TreeContent> {
  const { entryOf, readBlobs, forgetHashes, isSettled } = await hashAll(local, index, { mustSettle: true });
  const byPath = new Map<string, ManifestEntry>(local.map((entry) => [entry.path, entryOf(entry)]));
  for (const [path, first] of hardLinks) {
    const entry = byPath.get(path);
    // Some file systems give one inode number to different files.
    if (entry && entry.content?.hash === byPath.get(first)?.content?.hash) entry.hardLink = first;
  }
  return { entries: [...byPath.values()], readBlobs, forgetHashes, hasChanged: !isSettled };
}
