import { basename, dirname, join } from 'node:path';
import { realPathOf } from '../../environments/local-files.ts';
import { PathResolver } from '../../trees/path-resolver.ts';

/** The real path of an absolute path or glob, as far as it exists. The rest is kept as it is. */
export function realPathSoFar(path: string): string {
  return realPathOf(path) ?? join(realPathSoFar(dirname(path)), basename(path));
}

export function linksOnWayTo(path: string): string[] {
  return new PathResolver().resolve(path)?.links ?? [];
}
