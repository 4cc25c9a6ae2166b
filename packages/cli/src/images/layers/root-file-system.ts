// Applies layers to a tree in memory, by the rules of the OCI image specification. No name ever reaches the disk.
import { posix } from 'node:path';
import { type Blob, LIMITS, type ManifestEntry, pathProblem, TREE_ROOT } from '@intertie/protocol';
import { type Change, invalidEntry, tooManyFiles, tooManyNames } from './layer.ts';

/** As many as Linux follows in one path. */
const MAX_LINKS = 40;

/** Where a file's content can be read again. */
export interface Origin {
  layer: number;
  /** The file's place among the changes of its layer. */
  index: number;
}

type Attributes = Pick<Change, 'mode' | 'mtimeUs'>;
type Directory = Attributes & { kind: 'directory'; children: Map<string, Name>; prunedBy?: number };
/** The names of a hard-linked file share one of these. */
type File = Attributes & Origin & { kind: 'file'; content: Blob };
type Inode = Directory | File | (Attributes & ({ kind: 'symlink'; target: string } | { kind: 'special' }));

interface Name {
  inode: Inode;
  /** The last layer that wrote at or beneath this name. A whiteout spares what its own layer wrote. */
  layer: number;
}

export class RootFileSystem {
  readonly #root = newDirectory();
  #layer = -1;
  /** Removed names count too, since layers may add and remove without end. */
  #namesAdded = 0;

  applyLayer(changes: readonly Change[]): void {
    this.#layer++;
    for (const [index, change] of changes.entries()) this.#apply(change, index);
  }

  /** The tree's manifest, where each content that it needs is found, and the paths that a manifest cannot hold. */
  flatten(): { entries: ManifestEntry[]; origins: Map<string, Origin>; notUtf8: string[] } {
    const notUtf8: string[] = [];
    const entries: ManifestEntry[] = [];
    const origins = new Map<string, Origin>();
    const firstNames = new Map<File, string>();
    let nameBytes = 0;
    const add = (path: string, inode: Inode): void => {
      if (inode.kind === 'special') return;
      // Bytes that are not UTF-8 were decoded to the replacement character, and would arrive as another name.
      if (`${path}${inode.kind === 'symlink' ? inode.target : ''}`.includes('\uFFFD')) {
        notUtf8.push(path.slice(TREE_ROOT.length));
        return;
      }
      const problem = pathProblem(path);
      if (problem) throw invalidEntry(path.slice(TREE_ROOT.length), problem);
      nameBytes += path.length;
      if (nameBytes > LIMITS.manifestBytes) throw tooManyNames();
      if (entries.length === LIMITS.filesPerTree) throw tooManyFiles();
      const { mtimeUs } = inode;
      // The task's user owns every file, and must be able to read it. Setuid, setgid and sticky bits are dropped.
      const mode = (inode.mode & 0o777) | (inode.kind === 'directory' ? 0o500 : 0o400);
      if (inode.kind === 'symlink') entries.push({ path, executable: false, mtimeUs, link: inode.target });
      else if (inode.kind === 'file') {
        const { content } = inode;
        const hardLink = firstNames.get(inode);
        entries.push({ path, executable: (mode & 0o100) !== 0, mode, mtimeUs, content, hardLink });
        firstNames.set(inode, hardLink ?? path);
        origins.set(content.hash, inode);
      } else {
        entries.push({ path, executable: false, mode, mtimeUs });
        for (const [name, child] of inode.children) add(`${path}/${name}`, child.inode);
      }
    };
    add(TREE_ROOT, this.#root);
    return { entries, origins, notUtf8 };
  }

  #apply(change: Change, index: number): void {
    const { path, mode, mtimeUs } = change;
    const parts = partsOf(path);
    if (change.kind === 'opaque') {
      const directory = this.#directoryAt(parts);
      if (directory) this.#pruneChildren(directory);
      return;
    }
    const name = parts.pop();
    if (name === undefined) {
      if (change.kind !== 'directory') throw invalidEntry(path, 'takes the place of the root directory');
      Object.assign(this.#root, { mode, mtimeUs });
      return;
    }
    if (change.kind === 'whiteout') {
      const parent = this.#directoryAt(parts);
      if (parent) this.#prune(parent, name);
      return;
    }
    const parent = this.#directoryAt(parts, { create: true });
    if (!parent) throw invalidEntry(path, 'lies beneath a file');
    const old = parent.children.get(name)?.inode;
    const attributes = { mode, mtimeUs };
    if (change.kind === 'directory')
      this.#set(parent, name, Object.assign(old?.kind === 'directory' ? old : newDirectory(), attributes));
    else if (change.kind === 'file')
      this.#set(parent, name, {
        kind: 'file',
        content: change.content,
        layer: this.#layer,
        index,
        ...attributes,
      });
    else if (change.kind === 'special') this.#set(parent, name, { kind: 'special', ...attributes });
    else if (change.kind === 'hard-link') this.#set(parent, name, this.#linked(path, change.target));
    else if (change.target && change.target.length <= LIMITS.pathBytes)
      this.#set(parent, name, { kind: 'symlink', target: change.target, ...attributes });
    else throw invalidEntry(path, 'is a link whose target is empty or too long');
  }

  #set(parent: Directory, name: string, inode: Inode): Name {
    if (!parent.children.has(name) && ++this.#namesAdded > 2 * LIMITS.filesPerTree) throw tooManyFiles();
    const child = { inode, layer: this.#layer };
    parent.children.set(name, child);
    return child;
  }

  #linked(path: string, target: string): Inode {
    const parts = partsOf(target);
    const name = parts.pop() ?? '';
    const inode = this.#directoryAt(parts)?.children.get(name)?.inode;
    if (!inode || inode.kind === 'directory') throw invalidEntry(path, 'is a hard link to no file');
    return inode;
  }

  /** Follows links as they would be followed inside the image, where nothing lies above the root. */
  #directoryAt(parts: string[], { create = false } = {}): Directory | undefined {
    const pending = parts.toReversed();
    // A name that does not exist is kept as a text, since a later ".." may take it back.
    const trail: { name: string; found: Name | undefined }[] = [];
    let links = 0;
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      if (name === '..') trail.pop();
      if (name === '' || name === '.' || name === '..') continue;
      const parent = trail.length === 0 ? this.#root : trail.at(-1)?.found?.inode;
      const found = parent?.kind === 'directory' ? parent.children.get(name) : undefined;
      if (found?.inode.kind !== 'symlink') {
        trail.push({ name, found });
        continue;
      }
      if (++links > MAX_LINKS) throw invalidEntry(parts.join('/'), 'leads into a loop of links');
      if (found.inode.target.startsWith('/')) trail.length = 0;
      pending.push(...found.inode.target.split('/').reverse());
    }
    if (trail.length > LIMITS.pathBytes / 2) throw invalidEntry(parts.join('/'), 'lies too deep');

    let directory = this.#root;
    for (const { name, found } of trail) {
      const child = found ?? (create ? this.#set(directory, name, newDirectory()) : undefined);
      if (child?.inode.kind !== 'directory') return undefined;
      if (create) child.layer = this.#layer;
      directory = child.inode;
    }
    return directory;
  }

  /** Removes what lower layers put at or beneath the name. */
  #prune(parent: Directory, name: string): void {
    const child = parent.children.get(name);
    if (child?.layer !== this.#layer) parent.children.delete(name);
    else if (child.inode.kind === 'directory') this.#pruneChildren(child.inode);
  }

  #pruneChildren(directory: Directory): void {
    if (directory.prunedBy === this.#layer) return;
    directory.prunedBy = this.#layer;
    for (const name of directory.children.keys()) this.#prune(directory, name);
  }
}

function newDirectory(): Directory {
  return { kind: 'directory', mode: 0o755, mtimeUs: 0, children: new Map() };
}

/** An absolute name starts at the image's root, and ".." stops there. */
function partsOf(path: string): string[] {
  return posix.normalize(`/${path}`).split('/').filter(Boolean);
}
