// Decides where everything lies in the file system of a task with mounts. Bubblewrap follows symbolic links while the
// host's root is still within its reach, and a tree's links are a stranger's. So every link is followed here instead,
// within the task's own view, and no path in a plan leads through a link of a tree.

/** These bound the time that a plan takes, and keep it within bubblewrap's 9,000 arguments. */
export const PLAN_LIMITS = { paths: 2_000, steps: 20_000, linksInPath: 40, pathLength: 3_000 };

export type TreeEntry = { kind: 'file' } | { kind: 'directory' } | { kind: 'link'; target: string };
/** Says what lies at a path in the spool, without following a link there. */
export type Lookup = (source: string) => TreeEntry | undefined;

export type Content =
  | { kind: 'tree'; source: string; writableMount?: string }
  /** A file or directory of the task's machine. Only that machine knows which it is, and what it holds. */
  | { kind: 'host'; source: string; isOptional?: boolean }
  | { kind: 'link'; target: string }
  /** The sandbox supplies these directories. Mounts may lie within an empty or writable one. */
  | { kind: 'empty' | 'writable' | 'reserved' };

export interface Placement {
  path: string;
  content: Content;
}

/** A path in the spool or on the host. It is `root`, which is mounted whole, or lies beneath it. */
export interface Source {
  kind: 'tree' | 'host';
  root: string;
  path: string;
  isOptional?: boolean;
  /** The task gets its own copy of this tree, whose mount has this path. */
  writableMount?: string;
}

export type Planned = { path: string } & (
  | { kind: 'link'; target: string }
  /** Nothing else lies within this. `isDirectory` is undefined where only the task's machine knows. */
  | { kind: 'bind'; source: Source; isDirectory: boolean | undefined }
  /** It shows `children`, and all other entries of `source`. */
  | { kind: 'directory'; source: Source | undefined; children: Planned[] }
  | { kind: 'writable' | 'reserved'; children: Planned[] }
);

/** A path that something was placed at or beneath. */
interface Node {
  content?: Content;
  children: Map<string, Node>;
}

/** What the task sees at one path. `entry` is known only for links and within trees. */
interface Step {
  path: string;
  node: Node | undefined;
  source?: Source;
  entry?: TreeEntry;
}

/** Returns the root directory. Of two placements at one path, the later is seen. Throws if the placements cannot all be shown. */
export function planFileSystem(placements: readonly Placement[], lookup: Lookup): Planned {
  const planner = new Planner(lookup);
  // What lies above a path decides where that path leads, so it is placed first.
  const placed = placements
    .toSorted((a, b) => namesIn(a.path).length - namesIn(b.path).length)
    .map((placement) => ({ path: placement.path, location: planner.place(placement) }));
  const moved = placed.find(({ path, location }) => planner.resolve(path).path !== location);
  if (moved) throw mountError(moved.path, 'another mount changes where that path leads');
  return planner.describe(planner.resolve('/'));
}

/** Where the file lies that a task would read at `path`, if the tree at `source` were its whole file system. */
export function fileInTree(source: string, path: string, lookup: Lookup): string | undefined {
  const planner = new Planner(lookup);
  planner.place({ path: '/', content: { kind: 'tree', source } });
  const step = planner.resolve(path, { followsLast: true });
  return step.entry?.kind === 'file' ? step.source?.path : undefined;
}

class Planner {
  readonly #root: Node = { children: new Map() };
  #paths = 0;
  #steps = 0;

  constructor(private readonly lookup: Lookup) {}

  /** Returns the path without links at which the content lies. It replaces a link that was at that very path. */
  place({ path, content }: Placement): string {
    // The sandbox fills a reserved directory by its name, so no link may stand among its parents.
    const location = content.kind === 'reserved' ? path : this.resolve(path).path;
    let node = this.#root;
    for (const name of namesIn(location)) {
      if (node.content?.kind === 'reserved') break;
      if (!node.children.has(name) && ++this.#paths > PLAN_LIMITS.paths)
        throw mountError(path, `the mounts and their parents are more than ${PLAN_LIMITS.paths} paths`);
      const child = node.children.get(name) ?? { children: new Map() };
      node.children.set(name, child);
      node = child;
    }
    const holdsOthers = content.kind === 'reserved' && node.children.size > 0;
    if (node.content?.kind === 'reserved' || node.content?.kind === 'writable' || holdsOthers)
      throw mountError(path, `the sandbox itself uses ${shown(location)}`);
    node.content = content;
    return location;
  }

  /** Follows a path as the kernel will in the task, except that a missing directory counts as an empty one. */
  resolve(path: string, { followsLast = false } = {}): Step {
    const root = this.#stepAt('/', this.#root);
    const pending = namesIn(path).reverse();
    let [trail, links]: [Step[], number] = [[], 0];
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      if (++this.#steps > PLAN_LIMITS.steps) throw mountError(path, 'the mounts lead through too many links');
      if (name === '..') {
        trail.pop();
        continue;
      }
      const step = this.#stepInto(trail.at(-1) ?? root, name);
      if (step.path.length > PLAN_LIMITS.pathLength) throw mountError(path, 'its links make it too long');
      if (step.entry?.kind !== 'link' || (pending.length === 0 && !followsLast)) {
        trail.push(step);
        continue;
      }
      if (++links > PLAN_LIMITS.linksInPath) throw mountError(path, 'its links form a loop');
      if (step.entry.target.startsWith('/')) trail = [];
      pending.push(...namesIn(step.entry.target).reverse());
    }
    return trail.at(-1) ?? root;
  }

  describe(step: Step): Planned {
    const { path, node, source, entry } = step;
    const names = [...(node?.children.keys() ?? [])];
    const children = names.map((name) => this.describe(this.#stepInto(step, name)));
    const kind = node?.content?.kind;
    if (kind === 'writable' || kind === 'reserved') return { path, kind, children };
    if (entry && entry.kind !== 'directory' && (names.length > 0 || path === '/'))
      throw mountError(path, `it must be a directory, and not a ${entry.kind}`);
    if (entry?.kind === 'link') return { path, ...entry };
    return source && names.length === 0
      ? { path, kind: 'bind', source, isDirectory: entry && entry.kind === 'directory' }
      : { path, kind: 'directory', source, children };
  }

  #stepInto(parent: Step, name: string): Step {
    const [path, node] = [childPath(parent.path, name), parent.node?.children.get(name)];
    if (node?.content || !parent.source) return this.#stepAt(path, node);
    const source = { ...parent.source, path: childPath(parent.source.path, name) };
    if (source.kind === 'host') return { path, node, source };
    const entry = parent.entry?.kind === 'directory' ? this.lookup(source.path) : undefined;
    // A path that has mounts beneath it is a directory, whatever the tree has there.
    return !entry || (node && entry.kind !== 'directory') ? { path, node } : { path, node, source, entry };
  }

  #stepAt(path: string, node: Node | undefined): Step {
    const content = node?.content;
    if (content?.kind === 'link') return { path, node, entry: content };
    if (content?.kind !== 'tree' && content?.kind !== 'host') return { path, node };
    const { source: root, ...rest } = content;
    const source = { ...rest, root, path: root };
    if (content.kind === 'host') return { path, node, source };
    const entry = this.lookup(root);
    if (!entry) throw mountError(path, 'its files are missing');
    return { path, node, source, entry };
  }
}

/** `posix.join` would read the whole path again at each step. */
function childPath(parent: string, name: string): string {
  return `${parent === '/' ? '' : parent}/${name}`;
}

function namesIn(path: string): string[] {
  return path.split('/').filter((name) => name !== '' && name !== '.');
}

export function mountError(path: string, reason: string): Error {
  return new Error(`nothing can be mounted at ${shown(path)}: ${reason}`);
}

function shown(path: string): string {
  return JSON.stringify(path.slice(0, 100));
}
