import { type BigIntStats, chmodSync, type Dirent, lstatSync, readdirSync } from 'node:fs';
import { opendir } from 'node:fs/promises';
import { join } from 'node:path';
import { pathProblem } from '@intertie/protocol';

const SMALL_DIRECTORY_BYTES = 4_096;
const OWNER_ALL = 0o700;

export interface Found {
  path: string;
  /** Absent for a name that cannot travel. */
  stats?: BigIntStats;
}

/** Bytes that are not UTF-8 read as U+FFFD, and that spelling could name another file beside them. */
export function isUtf8Name(name: string): boolean {
  return !name.includes('\uFFFD');
}

/** All that lies beneath `root`, each directory before what it holds. It follows no link. */
export async function* walk(root: string): AsyncGenerator<Found> {
  const pending = [{ path: '', stats: lstatSync(root, { bigint: true }) }];
  for (let parent = pending.pop(); parent !== undefined; parent = pending.pop()) {
    for await (const { name } of await entriesOf(join(root, parent.path), parent.stats)) {
      const path = parent.path ? `${parent.path}/${name}` : name;
      const travels = !pathProblem(path) && isUtf8Name(name);
      const stats = travels ? lstatSync(join(root, path), { bigint: true }) : undefined;
      if (stats?.isDirectory()) pending.push({ path, stats });
      yield { path, stats };
    }
  }
}

/** A directory's own size bounds its entries, so a small one can be read in one step. */
async function entriesOf(dir: string, stats: BigIntStats): Promise<AsyncIterable<Dirent> | Dirent[]> {
  const mode = Number(stats.mode) & 0o777;
  if ((mode & OWNER_ALL) !== OWNER_ALL) chmodSync(dir, mode | OWNER_ALL);
  return stats.size <= SMALL_DIRECTORY_BYTES ? readdirSync(dir, { withFileTypes: true }) : opendir(dir);
}
