import { carry, realHome } from '../trees/carry.ts';
import { homeLinkLines } from './home-links.ts';
import type { Software } from './software.ts';

/** The paths of --carry. `text` is the job's script or command. */
export async function carriedSoftware(
  paths: string[],
  text: string,
  skips: (path: string) => boolean,
): Promise<Software> {
  const trees = await carry(paths.map((path) => ({ path, label: `--carry ${path}`, skips })));
  // Once sorted, a directory comes before what it holds.
  const lines = homeLinkLines(trees.map(({ path }) => path).sort(), text, realHome());
  const commandPrefix = lines.length > 0 ? ['/bin/sh', '-c', [...lines, 'exec "$@"'].join('\n'), 'sh'] : [];
  return { trees, commandPrefix };
}
