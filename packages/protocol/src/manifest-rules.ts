// The rules that concern a manifest's entries together. Each entry's own fields are checked by its schema.
import { type Entry, isDirectory, isPartial } from './entries.ts';
import { LIMITS } from './limits.ts';
import { findPathConflict, linkProblem, linkTargetProblem, TREE_ROOT } from './paths.ts';

const shown = (path: string): string => JSON.stringify(path.slice(0, 200));

/** Why the entries cannot be a task's inputs or outputs, or undefined if they can. */
export function manifestProblem(entries: readonly Entry[]): string | undefined {
  const hardLink = entries.find((entry) => entry.hardLink !== undefined);
  if (hardLink) return `${shown(hardLink.path)} is a hard link, which only a mounted tree may have`;
  const partial = entries.find(isPartial);
  if (partial)
    return `${shown(partial.path)} is unsent or unlisted, as only an entry of a mounted tree may be`;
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
  return rules.add(entries) ?? rules.checkHardLinks(entries) ?? rules.finish();
}

/**
 * Checks a mounted tree in batches, and keeps only its directories and hard links in memory. All entries go through
 * `add`, and then through `checkHardLinks`. Each method returns the first problem that it finds.
 */
export class TreeRules {
  readonly #directories = new Set<string>();
  /** The hard links that are still to be checked, by the path that they name. */
  readonly #hardLinks = new Map<string, Entry[]>();
  #lastPath = '';
  #entries = 0;

  get hasUncheckedHardLinks(): boolean {
    return this.#hardLinks.size > 0;
  }

  add(entries: readonly Entry[]): string | undefined {
    for (const entry of entries) {
      const { path, hardLink } = entry;
      // A link may point anywhere, since only the task ever follows it.
      const problem =
        this.#problemOfPath(path) ??
        problemAsLink(entry, (_, to) => linkTargetProblem(to)) ??
        problemAsPartial(entry);
      if (problem) return problem;
      this.#lastPath = path;
      if (hardLink !== undefined) {
        const others = this.#hardLinks.get(hardLink) ?? [];
        others.push(entry);
        this.#hardLinks.set(hardLink, others);
      } else if (isDirectory(entry)) this.#directories.add(path);
    }
    this.#entries += entries.length;
    return this.#entries > LIMITS.filesPerTree
      ? `it has more than ${LIMITS.filesPerTree} entries`
      : undefined;
  }

  checkHardLinks(entries: readonly Entry[]): string | undefined {
    for (const { path, content, hardLink } of entries) {
      if (!content || hardLink !== undefined) continue;
      const wrong = this.#hardLinks.get(path)?.find((other) => other.content?.hash !== content.hash);
      if (wrong) return hardLinkProblem(wrong);
      this.#hardLinks.delete(path);
    }
    return undefined;
  }

  finish(): string | undefined {
    const [[unchecked] = []] = this.#hardLinks.values();
    if (unchecked) return hardLinkProblem(unchecked);
    return this.#entries === 0 ? `no entry is called "${TREE_ROOT}"` : undefined;
  }

  #problemOfPath(path: string): string | undefined {
    if (path === this.#lastPath) return `${shown(path)} names two things`;
    if (path < this.#lastPath) return `${shown(path)} is out of order`;
    const parent = path.slice(0, Math.max(0, path.lastIndexOf('/')));
    if (path === TREE_ROOT || this.#directories.has(parent)) return undefined;
    return `${shown(path)} is not in a directory of the tree`;
  }
}

function hardLinkProblem({ path }: Entry): string {
  return `the hard link ${shown(path)} does not name a file with the same content`;
}

function problemAsPartial(entry: Entry): string | undefined {
  const { path, content, link, hardLink, unsentBytes, unlisted } = entry;
  if (unsentBytes !== undefined && (content ?? link ?? hardLink) !== undefined)
    return `the unsent file ${shown(path)} has content, or is a link`;
  return unlisted && !isDirectory(entry) ? `${shown(path)} is unlisted, and no directory` : undefined;
}

function problemAsLink({ path, content, link }: Entry, problemOf: typeof linkProblem): string | undefined {
  const problem = link !== undefined && (content ? 'is a file too' : problemOf(path, link));
  return problem ? `the link ${shown(path)} ${problem}` : undefined;
}
