import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { isWithin, type SitePolicy, type TravelRules } from '@intertie/core';
import { uniq } from 'es-toolkit';
import { namesIn } from '../../environments/local-files.ts';
import { userDirectory } from '../../process/user-directories.ts';
import { travelDirectory } from '../state/travel-state.ts';
import { linksOnWayTo, realPathSoFar } from './real-paths.ts';
import { whyNotAllowable } from './refusals.ts';
import { readUserPolicy } from './user-policy.ts';

/** Reads the user's decisions afresh, so call it for each snapshot and each check. */
export function readRules(policy: SitePolicy): TravelRules {
  const { allowed, variables } = readUserPolicy();
  const homeDir = realPathSoFar(homedir());
  const real = (paths: string[]): string[] => uniq(paths.map(realPathSoFar));
  const dotFiles = namesIn(homeDir).flatMap((name) => (name.startsWith('.') ? join(homeDir, name) : []));
  return {
    exported: real(policy.exported).filter((top) => top !== '/'),
    neverLeave: uniq([...policy.neverLeave, ...real(policy.neverLeave.filter(isAbsolute))]),
    shared: real(policy.shared),
    nodeLocal: uniq([...policy.nodeLocal, ...real(policy.nodeLocal)]),
    optionTags: policy.optionTags,
    deliveryPartition: policy.deliveryPartition,
    // A home directory may have moved since the user allowed a directory.
    allowed: allowed.filter(({ path }) => !whyNotAllowable(path)),
    variables,
    homeDir,
    ownDirs: real([
      dirname(travelDirectory()),
      ...(['state', 'config', 'cache'] as const).map(userDirectory),
    ]),
    dotFileTargets: [...real(dotFiles), ...dotFiles.flatMap(linksOnWayTo)].filter(
      (path) => !dotFiles.includes(path) && !isWithin(path, homeDir),
    ),
  };
}
