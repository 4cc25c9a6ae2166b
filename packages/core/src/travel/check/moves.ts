import type { Access } from '@intertie/protocol';
import { parentOf } from './paths.ts';

/**
 * The refusals that `mv` met between two mounts, and made good by copying and removing. The files end up as they would
 * have after a rename.
 */
export function refusalsOfMoves(accesses: Access[]): Set<string> {
  const refused = new Set<string>();
  const sources = new Set<string>();
  const targets: string[] = [];
  for (const { kind, path } of accesses) {
    if (kind === 'refused') refused.add(path);
    else if (kind === 'removed' && refused.has(path)) sources.add(path);
    else if (kind === 'written' && refused.has(path)) targets.push(path);
  }
  // `mv` first tries the directory that it was given.
  const isMove = sources.size > 0 && targets.some((target) => !sources.has(target));
  return new Set(isMove ? [...sources, ...targets, ...targets.map(parentOf)] : []);
}
