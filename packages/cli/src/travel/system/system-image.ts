import { lstatSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import type { Client, SystemImageStatus } from '@intertie/api';
import { UserError } from '@intertie/common';
import { neverLeavesMatcher } from '@intertie/core';
import { fingerprintOfRoot, isPartOfSystem } from '@intertie/execution';
import { attempt, uniq } from 'es-toolkit';
import { noteLeftOut } from '../../files/left-out.ts';
import { type CarriedTree, carriedTree } from '../../trees/carried-tree.ts';
import { sendTree } from '../../trees/send.ts';
import { realPathSoFar } from '../allow/real-paths.ts';

/** Uploads the system that lies in `rootDir`, and makes it the site's image. */
export async function publishSystemImage(client: Client, rootDir: string): Promise<SystemImageStatus> {
  // Only an administrator may ask this, so anybody else is refused before a long upload.
  await client.users();
  const [, root] = attempt(() => realpathSync(rootDir));
  if (!root)
    throw new UserError(`There is no directory ${rootDir}. Give the root file system of a compute node.`);
  const system = await fingerprintOfRoot(root);
  if (!system)
    throw new UserError(
      `The system in ${root} has no fingerprint. It needs dpkg or rpm, awk, and GNU's coreutils and findutils.`,
    );
  const { systems, neverLeave } = await client.travelPolicy();
  const wanted = uniq(systems.map((home) => home.system));
  if (wanted.length > 0 && !wanted.includes(system))
    throw new UserError(
      `The system in ${root} is ${system}, and the compute nodes run ${wanted.join(' and ')}. Run this command on a compute node, or give their root file system with --root.`,
    );

  const source = systemTree(root, neverLeave);
  noteLeftOut(source.leftOut);
  const { tree } = await sendTree(client, source);
  if ((await fingerprintOfRoot(root)) !== system)
    throw new UserError(
      'Software was installed or removed while the image was being made. Publish it again.',
    );
  return client.publishSystemImage({ system, tree, neverLeave, partialDirs: source.partialDirs });
}

/** What a copy would see of this system, less what not every user may read and what never leaves. */
export function systemTree(root: string, neverLeave: string[]): CarriedTree & { partialDirs: string[] } {
  const prefix = root === '/' ? '' : root;
  // A pattern may name a path through a link, as /bin/x does /usr/bin/x.
  const resolved = neverLeave.filter(isAbsolute).map((pattern) => realPathSoFar(prefix + pattern));
  const [neverLeaves, leadsToForbidden] = [neverLeavesMatcher(neverLeave), neverLeavesMatcher(resolved)];
  const pathOf = (onDisk: string): string => onDisk.slice(prefix.length) || '/';
  const withheld: string[] = [];
  const skips = (onDisk: string): boolean => {
    const path = pathOf(onDisk);
    if (path === '/') return false;
    if (!isPartOfSystem(path)) return true;
    const isWithheld = neverLeaves(path) || leadsToForbidden(onDisk) || !isReadableByAll(onDisk);
    if (isWithheld && !path.endsWith('/__pycache__')) withheld.push(onDisk);
    return isWithheld;
  };
  const tree = carriedTree(root, { label: 'The image', skips });
  withheld.push(...tree.leftOut.map(({ path }) => path));
  return { ...tree, path: '/', partialDirs: uniq(withheld.map((onDisk) => dirname(pathOf(onDisk)))) };
}

function isReadableByAll(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  const needed = stats?.isDirectory() ? 0o005 : 0o004;
  return stats !== undefined && (stats.mode & needed) === needed;
}
