import { parentsOf } from '@intertie/protocol';
import { childPath } from '../snapshot/listing.ts';

/** The root is its own parent. */
export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/')) || '/';
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** "/a/b/c" gives "/", "/a" and "/a/b". */
export function ancestorsOf(path: string): string[] {
  return path === '/' ? [] : parentsOf(path).map((dir) => dir || '/');
}

/** What a walk finds at one step: a link to follow, something to go on through, or the end. */
export type Step = { link: string } | 'on' | 'end';

export interface WalkEnd {
  /** The real path of the last step. */
  last: string;
  /** That path, and whatever of the way was left before the next "..". */
  path: string;
}

const MAX_LINKS = 40;

/** Resolves a path as Linux does. A loop of links ends at one of them. */
export function walk(
  path: string,
  followsLink: boolean,
  step: (path: string, isLast: boolean) => Step,
): WalkEnd {
  const reversedParts = (way: string): string[] =>
    way
      .split('/')
      .filter((part) => part !== '' && part !== '.')
      .reverse();
  const left = reversedParts(path);
  let at = '/';
  let links = 0;
  for (let name = left.pop(); name !== undefined; name = left.pop()) {
    if (name === '..') {
      at = parentOf(at);
      continue;
    }
    const next = childPath(at, name);
    const found = step(next, left.length === 0);
    if (found === 'on' || (found !== 'end' && left.length === 0 && !followsLink)) at = next;
    else if (found === 'end' || ++links > MAX_LINKS)
      return { last: next, path: [next, ...left.slice(left.lastIndexOf('..') + 1).reverse()].join('/') };
    else {
      if (found.link.startsWith('/')) at = '/';
      left.push(...reversedParts(found.link));
    }
  }
  return { last: at, path: at };
}
