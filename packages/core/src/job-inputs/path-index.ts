import { globMatcher } from '@intertie/protocol';
import { bisectLeft } from 'd3-array';

export const WILDCARD = /[*?[\\]/;

/** Finds the paths that match a pattern without testing them all, since each task may have a pattern of its own. */
export class PathIndex {
  readonly #paths: string[];

  constructor(paths: Iterable<string>) {
    this.#paths = [...paths].sort();
  }

  matching(pattern: string): string[] {
    const paths = this.#paths;
    const [prefix = '', ...rest] = pattern.split(WILDCARD);
    const first = bisectLeft(paths, prefix);
    let end = first;
    while (paths[end]?.startsWith(prefix)) end++;
    // A search for the plain text between stars is far quicker than a match.
    const pieces = /[[\\]/.test(pattern) ? [] : rest.flatMap((piece) => piece.split('/'));
    const matches = globMatcher(pattern);
    return paths
      .slice(first, end)
      .filter((path) => pieces.every((piece) => path.includes(piece)) && matches(path));
  }
}
