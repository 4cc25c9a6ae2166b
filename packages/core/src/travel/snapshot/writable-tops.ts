import { mountPathProblem, parentsOf } from '@intertie/protocol';
import { isWithin } from '../rules/path-rules.ts';

/** A tree at one of these would hide files of the host's system. */
const HIDES_SYSTEM = /^\/((usr|s?bin|lib(x?32|64|exec)?|etc)(\/|$)|(var|var\/lib|run)?$)/;

export function mayBeWritable(path: string): boolean {
  return !HIDES_SYSTEM.test(path) && !mountPathProblem(path);
}

/**
 * The fewest trees that hold all the directories. rename(2) fails between two trees, so directories that share a file
 * system at home share a tree, at the nearest directory above them both.
 */
export function writableTops(dirs: string[], deviceOf: (dir: string) => unknown): string[] {
  let tops: string[] = [];
  for (const dir of dirs) {
    if (tops.some((top) => isWithin(top, dir))) continue;
    const isShared = (above: string): boolean =>
      mayBeWritable(above) && tops.some((top) => isWithin(above, top) && deviceOf(top) === deviceOf(dir));
    const top = [dir, ...parentsOf(dir).reverse()].find(isShared) ?? dir;
    tops = [...tops.filter((other) => !isWithin(top, other)), top];
  }
  return tops.sort();
}
