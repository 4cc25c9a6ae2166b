import { lstatSync, readlinkSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { removeTrees } from '@intertie/common';
import { STAGING_PREFIX } from '@intertie/core';
import { attempt } from 'es-toolkit';
import type { TravelState } from '../state/travel-state.ts';
import { namesIn } from './claims.ts';
import { fileSystemTimeUs } from './file-system-clock.ts';
import { replacedDir } from './layout.ts';

const KEPT_FOR_MS = 7 * 24 * 3_600_000;

const isHidden = (path: string): boolean => path.includes(`/${STAGING_PREFIX}`);

/** Deletes what deliveries replaced or removed over a week ago. */
export async function sweepDeliveries(state: TravelState): Promise<void> {
  const dir = replacedDir(state);
  const names = namesIn(dir);
  if (names.length === 0) return;
  const oldestMs = fileSystemTimeUs(dir) / 1000 - KEPT_FOR_MS;
  for (const name of names) {
    const path = join(dir, name);
    const linked = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? [readlinkSync(path)] : [];
    // A holding directory was last changed when its delivery ended.
    const paths = [...linked.filter(isHidden), path];
    const isOld = (each: string): boolean =>
      (lstatSync(each, { throwIfNoEntry: false })?.mtimeMs ?? 0) < oldestMs;
    if (!paths.every(isOld)) continue;
    await removeTrees(paths);
    // Other deliveries may still have files in the directory that they share.
    for (const shared of linked.map(dirname).filter(isHidden)) attempt(() => rmdirSync(shared));
  }
}
