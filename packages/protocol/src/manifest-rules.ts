// The rules that concern a manifest's entries together. Each entry's own fields are checked by its schema.
import { LIMITS } from './limits.ts';
import { findPathConflict, linkProblem, linkTargetProblem, TREE_ROOT } from './paths.ts';

interface Entry {
  path: string;
  content?: { hash: string };
  link?: string;
  hardLink?: string;
}

const shown = (path: string): string => JSON.stringify(path.slice(0, 200));

/** Why the entries cannot be a task's inputs or outputs, or undefined if they can. */
export function manifestProblem(entries: readonly Entry[]): string | undefined {
  const hardLink = entries.find((entry) => entry.hardLink !== undefined);
  if (hardLink) return `${shown(hardLink.path)} is a hard link, which only a mounted tree may have`;
  for (const entry of entries) {
    const problem = problemAsLink(entry, linkProblem);
    if (problem) return problem;
  }
  const clash = findPathConflict(entries);
  return clash === undefined ? undefined : `${shown(clash)} names two things`;
}

/** Why the entries cannot be a mounted tree, or undefined if they can. */
export function treeProblem(entries: readonly Entry[]): string | undefined {
  const rules = new TreeRules();
  return rules.add(entries) ?? rules.finish();
}

/** Checks a mounted tree's entries as they come, in any order. Each method returns the first problem that it finds. */
export class TreeRules {
  /** The hash of the file at each path, or else what is there. */
  readonly #found = new Map<string, string | 'directory' | 'link'>();
  /** A child of each directory that was not listed before its children. */
  readonly #earlyChildren = new Map<string, string>();
  readonly #hardLinks: Entry[] = [];

  add(entries: readonly Entry[]): string | undefined {
    for (const entry of entries) {
      const { path, content, link, hardLink } = entry;
      if (this.#found.has(path)) return `${shown(path)} names two things`;
      // A link may point anywhere, since only the task ever follows it.
      const problem = problemAsLink(entry, (_, target) => linkTargetProblem(target));
      if (problem) return problem;
      const isLink = link !== undefined || hardLink !== undefined;
      this.#found.set(path, isLink ? 'link' : (content?.hash ?? 'directory'));
      if (hardLink !== undefined) this.#hardLinks.push(entry);
      const parent = path.slice(0, Math.max(0, path.lastIndexOf('/')));
      if (path !== TREE_ROOT && this.#found.get(parent) !== 'directory')
        this.#earlyChildren.set(parent, path);
    }
    return this.#found.size > LIMITS.filesPerTree
      ? `it has more than ${LIMITS.filesPerTree} entries`
      : undefined;
  }

  finish(): string | undefined {
    if (!this.#found.has(TREE_ROOT)) return `no entry is called "${TREE_ROOT}"`;
    for (const [parent, path] of this.#earlyChildren)
      if (this.#found.get(parent) !== 'directory') return `${shown(path)} is not in a directory of the tree`;
    for (const { path, content, hardLink = '' } of this.#hardLinks)
      if (!content || this.#found.get(hardLink) !== content.hash)
        return `the hard link ${shown(path)} does not name a file with the same content`;
    return undefined;
  }
}

function problemAsLink({ path, content, link }: Entry, problemOf: typeof linkProblem): string | undefined {
  const problem = link !== undefined && (content ? 'is a file too' : problemOf(path, link));
  return problem ? `the link ${shown(path)} ${problem}` : undefined;
}
