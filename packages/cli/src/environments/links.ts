import { readlinkSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { memoize } from 'es-toolkit';
import { isInSystem, isInside } from '../files/paths.ts';
import { type CarriedPath, type CarriedTree, carry } from '../trees/carry.ts';
import { holdsSystemPrograms, realPathOf } from './local-files.ts';
import type { Python } from './python.ts';
import { isSourceCode, isVersionControl, linkedPackage } from './source-code.ts';

/**
 * Carries the paths, and what their links lead to. A link to a file elsewhere, as into a package cache, becomes that
 * file. So does a link to the system's Python, which leaves a host's own /usr/bin/python3 to its own programs.
 */
export async function carryWithLinks(
  paths: CarriedPath[],
  python: Python | undefined,
  isUnwanted: (path: string) => boolean,
): Promise<CarriedTree[]> {
  const targetOf = memoize((link: string) => resolve(dirname(link), readlinkSync(link)));
  const leadsOut = memoize((link: string) => !paths.some((root) => isWithin(root, targetOf(link))));
  const follows = (link: string): boolean => {
    if (!leadsOut(link) && !holdsSystemPrograms(dirname(targetOf(link)))) return false;
    const real = realPathOf(link) ?? '';
    // Any other Python finds its libraries from where it lies.
    return real !== python?.interpreter || holdsSystemPrograms(dirname(real));
  };
  const trees = await carry(
    paths.map((each) => ({
      ...each,
      follows,
      skips: (path: string) => isUnwanted(path) || Boolean(each.skips?.(path)),
    })),
  );
  const more = trees.flatMap((tree) =>
    tree.links.flatMap((link) => {
      const target = leadsOut(link) && realPathOf(link);
      // A host has its own system, and a directory above the link may be a whole home directory.
      if (!target || isUnwanted(target) || isInSystem(target) || isInside(target, link)) return [];
      if (isSourceCode(tree)) return linkedPackage(targetOf(link), tree);
      return { path: targetOf(link), label: tree.label, skips: isVersionControl };
    }),
  );
  return more.length > 0
    ? carryWithLinks([...paths, ...more], python, isUnwanted)
    : trees.map(withoutSettledLinks);
}

/** A link to a link that became a file, as from "python" to "python3", no longer leads out of its tree. */
function withoutSettledLinks(tree: CarriedTree): CarriedTree {
  const replaced = new Set(tree.files.flatMap(({ path, source }) => (path === source ? [] : source)));
  if (replaced.size === 0) return tree;
  return { ...tree, links: tree.links.filter((link) => !replaced.has(realPathOf(link) ?? '')) };
}

const realRoots = new WeakMap<CarriedPath, string>();

/** Whether the path arrives with `root`. */
export function isWithin(root: CarriedPath, path: string): boolean {
  const real = realRoots.get(root) ?? realPathOf(root.path) ?? root.path;
  realRoots.set(root, real);
  const top = [root.path, real].find((each) => `${path}/`.startsWith(`${each}/`));
  if (top === undefined) return false;
  for (let at = real + path.slice(top.length); at !== real; at = dirname(at))
    if (root.skips?.(at)) return false;
  return true;
}
