import { type BigIntStats, chmodSync, type Dirent, lstatSync, readdirSync } from 'node:fs';
import { opendir } from 'node:fs/promises';
import { join } from 'node:path';
import { pathProblem } from '@intertie/protocol';

const SMALL_DIRECTORY_BYTES = 4_096;
const OWNER_ALL = 0o700;

export interface WalkEntry {
  path: string;
  /** `stats` is absent if the path is not allowed in a manifest. */
  stats?: BigIntStats;
}

/** Node reads bytes that are not UTF-8 as U+FFFD, and the resulting name could be that of another file. */
export function isUtf8Name(name: string): boolean {
  return !name.includes('\uFFFD');
}

/**
 * Lists everything beneath `root`, each directory before its contents, and follows no link. Unlike a library's walk,
 * it also opens directories that a task has left unreadable.
 */
export async function* walk(root: string): AsyncGenerator<WalkEntry> {
  const pending = [{ path: '', stats: lstatSync(root, { bigint: true }) }];
  for (let parent = pending.pop(); parent !== undefined; parent = pending.pop()) {
    for await (const { name } of await entriesOf(join(root, parent.path), parent.stats)) {
      const path = parent.path ? `${parent.path}/${name}` : name;
      const isAllowed = !pathProblem(path) && isUtf8Name(name);
      const stats = isAllowed ? lstatSync(join(root, path), { bigint: true }) : undefined;
      if (stats?.isDirectory()) pending.push({ path, stats });
      yield { path, stats };
    }
  }
}

/** A directory's size limits the number of its entries, so a small one can be read synchronously. */
async function entriesOf(dir: string, stats: BigIntStats): Promise<AsyncIterable<Dirent> | Dirent[]> {
  const mode = Number(stats.mode) & 0o777;
  if ((mode & OWNER_ALL) !== OWNER_ALL) chmodSync(dir, mode | OWNER_ALL);
  return stats.size <= SMALL_DIRECTORY_BYTES ? readdirSync(dir, { withFileTypes: true }) : opendir(dir);
}
