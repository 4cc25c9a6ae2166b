import { lstatSync, readlinkSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { removeTrees } from '@intertie/common';
import { DAY_MS, STAGING_PREFIX } from '@intertie/core';
import { attempt, chunk } from 'es-toolkit';
import type { TravelState } from '../state/travel-state.ts';
import { namesIn } from './claims.ts';
import { fileSystemTimeUs } from './file-system-clock.ts';
import { replacedDir } from './layout.ts';
import { withUserLock } from './user-lock.ts';

const KEPT_FOR_MS = 7 * DAY_MS;
const PATHS_PER_COMMAND = 200;

const isHidden = (path: string): boolean => path.includes(`/${STAGING_PREFIX}`);

/** Deletes what deliveries replaced or removed over a week ago. */
export async function sweepDeliveries(state: TravelState): Promise<void> {
  if (expiredPaths(state).length === 0) return;
  // Taking the lock finishes a delivery that a dead job left half done, whose staged files must not be deleted.
  const paths = await withUserLock(state, () => expiredPaths(state));
  for (const some of chunk(paths, PATHS_PER_COMMAND)) await removeTrees(some);
  // Other deliveries may still have files in the directory that they share.
  for (const shared of paths.map(dirname).filter(isHidden)) attempt(() => rmdirSync(shared));
}

/** A holding directory was last changed when its delivery ended. */
function expiredPaths(state: TravelState): string[] {
  const dir = replacedDir(state);
  const names = namesIn(dir);
  if (names.length === 0) return [];
  const oldestMs = fileSystemTimeUs(dir) / 1000 - KEPT_FOR_MS;
  const isOld = (path: string): boolean =>
    (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < oldestMs;
  return names.flatMap((name) => {
    const path = join(dir, name);
    const [, linked] = attempt(() => readlinkSync(path));
    const paths = linked && isHidden(linked) ? [linked, path] : [path];
    return paths.every(isOld) ? paths : [];
  });
}
