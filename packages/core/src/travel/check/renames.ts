// A trace has no kind of access for a rename. These are the patterns that one leaves.
import type { Access } from '@intertie/protocol';
import { parentOf } from './paths.ts';

/** A rename is a read and a removal of its source, and then a write. The removal is left out if it has come before. */
export function isRenameTarget(accesses: Access[], at: number): boolean {
  const [first, previous, access] = [accesses[at - 2], accesses[at - 1], accesses[at]];
  if (access?.kind !== 'written' || access.followsLink || !previous || previous.followsLink) return false;
  return (
    previous.kind === 'read' ||
    (previous.kind === 'removed' && first?.kind === 'read' && first.path === previous.path)
  );
}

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
