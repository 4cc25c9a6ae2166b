import { LIMITS } from './limits.ts';

/** The entry of a mounted tree that a task sees at the mount's path. All other entries lie beneath it. */
export const TREE_ROOT = 'root';

export function utf8Length(text: string): number {
  let bytes = 0;
  for (const character of text) {
    const point = character.codePointAt(0) ?? 0;
    bytes += point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  }
  return bytes;
}

/** Why `path` cannot name something inside a task's directory, or undefined if it can. */
export function pathProblem(path: string): string | undefined {
  if (path.startsWith('/')) return 'is absolute';
  if (path.includes('\0')) return 'holds a zero byte';
  if (utf8Length(path) > LIMITS.pathBytes) return `is longer than ${LIMITS.pathBytes} bytes`;
  const parts = path.split('/');
  if (parts.includes('..')) return 'leaves the task\'s directory through ".."';
  if (parts.some((part) => part === '' || part === '.')) return 'has an empty or "." part';
  if (parts.some((part) => utf8Length(part) > LIMITS.pathPartBytes)) {
    return `has a part longer than ${LIMITS.pathPartBytes} bytes`;
  }
  return undefined;
}

/** The directories that a sandbox supplies itself. `own` holds what starts a task that has mounts. */
export const SANDBOX_DIRS = { work: '/task', own: '/.intertie', proc: '/proc', dev: '/dev', sys: '/sys' };
/** A task writes in these, so a mount may lie within one but not take its place. */
export const TEMPORARY_DIRS = { tmp: '/tmp', varTmp: '/var/tmp' };

/** Why nothing can be mounted at `path`, or undefined if something can. */
export function mountPathProblem(path: string): string | undefined {
  if (!path.startsWith('/')) return 'is not absolute';
  if (Object.values(TEMPORARY_DIRS).includes(path)) return "is the task's own temporary directory";
  const reserved = Object.values(SANDBOX_DIRS).find((dir) => `${path}/`.startsWith(`${dir}/`));
  if (reserved)
    return `${reserved === path ? 'is' : `lies in ${reserved},`} a directory that each task has for itself`;
  return path === '/' ? undefined : pathProblem(path.slice(1));
}

/** Whether a tree takes the place of the host's system. */
export function hasImage(mounts: readonly { path: string }[]): boolean {
  return mounts.some(({ path }) => path === '/');
}

/** Why no link can point to `target`, wherever it lies. */
export function linkTargetProblem(target: string): string | undefined {
  if (target === '' || target.includes('\0')) return 'has an empty target, or one with a zero byte';
  if (utf8Length(target) > LIMITS.pathBytes) return `has a target longer than ${LIMITS.pathBytes} bytes`;
  return undefined;
}

/**
 * Why a link at `path` cannot point to `target`, or undefined if it can. ".." may only come first: after
 * the name of another link it could lead anywhere.
 */
export function linkProblem(path: string, target: string): string | undefined {
  if (target.startsWith('/')) return 'points to an absolute path';
  const problem = linkTargetProblem(target);
  if (problem) return problem;
  const parts = target.split('/').filter((part) => part !== '' && part !== '.');
  const levelsUp = parts.lastIndexOf('..') + 1;
  if (parts.slice(0, levelsUp).some((part) => part !== '..')) return 'has ".." after a name in its target';
  return levelsUp > parentsOf(path).length ? "points out of the task's directory" : undefined;
}

/** "a/b/c" has the parents "a" and "a/b". */
export function parentsOf(path: string): string[] {
  const parents: string[] = [];
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) {
    parents.push(path.slice(0, end));
  }
  return parents;
}

/** "a/b/c" gives "a", "a/b" and "a/b/c". */
export function withParents(path: string): string[] {
  return [...parentsOf(path), path];
}

/** Finds a path that is listed twice, or that is both a directory and a file or link. */
export function findPathConflict(
  entries: readonly { path: string; content?: unknown; link?: string }[],
): string | undefined {
  const isLeaf = new Map<string, boolean>();
  for (const { path, content, link } of entries) {
    if (isLeaf.has(path)) return path;
    isLeaf.set(path, content !== undefined || link !== undefined);
  }
  // After sorting, everything beneath a path directly follows it. Looking up each path's parents instead would take
  // time quadratic in its depth.
  const sorted = Array.from(isLeaf.keys(), (path) => `${path}/`).sort();
  return sorted
    .find((path, at) => sorted[at + 1]?.startsWith(path) && isLeaf.get(path.slice(0, -1)))
    ?.slice(0, -1);
}
