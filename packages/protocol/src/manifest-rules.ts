// The rules that concern a manifest's entries together. Each entry's own fields are checked by its schema.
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
  return layoutProblem(entries, linkProblem);
}

/** Why the entries cannot be a mounted tree. Its links may point anywhere, since only the task ever follows them. */
export function treeProblem(entries: readonly Entry[]): string | undefined {
  const byPath = new Map(entries.map((entry) => [entry.path, entry]));
  if (!byPath.has(TREE_ROOT)) return `no entry is called "${TREE_ROOT}"`;
  for (const { path, content, hardLink } of entries) {
    if (path !== TREE_ROOT && !byPath.has(path.slice(0, Math.max(0, path.lastIndexOf('/')))))
      return `${shown(path)} is not in a directory of the tree`;
    if (hardLink === undefined) continue;
    const first = byPath.get(hardLink);
    if (!content || first?.content?.hash !== content.hash || first.hardLink !== undefined)
      return `the hard link ${shown(path)} does not name a file with the same content`;
  }
  return layoutProblem(entries, (_, target) => linkTargetProblem(target));
}

function layoutProblem(entries: readonly Entry[], problemOfLink: typeof linkProblem): string | undefined {
  for (const { path, content, link } of entries) {
    const problem = link !== undefined && (content ? 'is a file too' : problemOfLink(path, link));
    if (problem) return `the link ${shown(path)} ${problem}`;
  }
  const clash = findPathConflict(entries);
  return clash === undefined ? undefined : `${JSON.stringify(clash)} names two things`;
}
