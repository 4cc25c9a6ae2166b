import { lstatSync, readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt, memoize } from 'es-toolkit';

/** Linux gives up after this many links too. */
const MAX_LINKS = 40;

export interface ResolvedPath {
  real: string;
  /** The links that lie on the way, each by the real path of its directory and its own name. */
  links: string[];
}

/** Follows paths as the kernel does. Unlike realpath(3) it names the links on the way, which a task needs too. */
export class PathResolver {
  /** A link's target, "" for anything else, and null for what does not exist or cannot be reached. */
  readonly #targetOf = memoize(
    (path: string) => attempt(() => (lstatSync(path).isSymbolicLink() ? readlinkSync(path) : ''))[1],
  );

  /** Undefined if the absolute path leads nowhere. */
  resolve(path: string): ResolvedPath | undefined {
    const links: string[] = [];
    const rest = path.split('/').reverse();
    let real = '/';
    for (let name = rest.pop(); name !== undefined; name = rest.pop()) {
      if (name === '' || name === '.') continue;
      const next = name === '..' ? dirname(real) : `${real === '/' ? '' : real}/${name}`;
      const target = this.#targetOf(next);
      if (target === null) return undefined;
      if (target === '') real = next;
      else {
        if (links.push(next) > MAX_LINKS) return undefined;
        if (target.startsWith('/')) real = '/';
        rest.push(...target.split('/').reverse());
      }
    }
    return { real, links };
  }
}
