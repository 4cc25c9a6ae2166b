import { lstatSync, writeFileSync } from 'node:fs';
import { type Launch, treesOf } from '@intertie/core';
import type { FileOwner } from '@intertie/files';
import type { FileSet } from '@intertie/protocol';
import type { MountedTree } from '../runtime/runtime.ts';
import type { AttemptDir } from '../spool/attempt-dir.ts';
import type { TaskIo } from './task-io.ts';

export function treeNamesOf(launch: Launch, { blobStores, trees }: TaskIo): string[] {
  return treesOf(launch).map((tree) => trees.nameOf(blobStores.inputs(launch.supplier), tree));
}

export function unbuiltTreesOf(launch: Launch, { blobStores, trees }: TaskIo): FileSet[] {
  return treesOf(launch).filter((tree) => !trees.use(trees.nameOf(blobStores.inputs(launch.supplier), tree)));
}

/** Builds those of the task's trees that are not in the cache, and says where all of them lie. */
export async function prepareTrees(
  launch: Launch,
  dir: AttemptDir,
  io: TaskIo,
  owner: FileOwner,
): Promise<MountedTree[]> {
  if (!launch.mounts) return [];
  // The next daemon reads this, since the task may outlive this one.
  writeFileSync(dir.path('trees'), treeNamesOf(launch, io).join('\n'));
  const blobStore = io.blobStores.inputs(launch.supplier);
  const mounted: MountedTree[] = [];
  for (const { path, tree, writable } of launch.mounts) {
    const source = await io.trees.ensure(blobStore, tree, owner);
    if (!launch.traced && (writable || io.trees.isPartial(io.trees.nameOf(blobStore, tree))))
      throw new Error('only a traced task may have a writable mount, or unsent or unlisted entries');
    if (writable && !lstatSync(source).isDirectory()) throw new Error('only a directory can be writable');
    mounted.push({ path, source, writable });
  }
  return mounted;
}
