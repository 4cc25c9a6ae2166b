import { chmodSync, lstatSync, lutimesSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileTimeOf, microsecondsOf, removeTree } from '@intertie/common';
import { type ManifestEntry, TREE_ROOT } from '@intertie/protocol';
import type { BlobStore } from '../blobs/blob-store.ts';
import { awaitNextTick, type Listing, listFiles } from '../outputs/listing.ts';
import type { AdmitCopies } from '../space/spool-space.ts';
import { TreeBuilder } from './tree-builder.ts';

/** Something to make at an absolute path of the task's, in place of what is there. A file or directory is empty. */
export type CopyStep = { path: string } & (
  | { kind: 'tree'; entries: readonly ManifestEntry[] }
  | { kind: 'directory' | 'file' }
  | { kind: 'link'; target: string }
);

/**
 * Makes a task's own copies of its writable trees beneath `root`, and lists them. The parent of each step must be a
 * directory of an earlier step, so that no link is followed.
 */
export async function makeWritableCopies(
  root: string,
  steps: CopyStep[],
  blobStore: BlobStore,
  admit: AdmitCopies,
): Promise<Listing> {
  mkdirSync(root);
  for (const step of steps) {
    const path = join(root, step.path);
    await keepingModeAndTime(dirname(path), async () => {
      await removeTree(path);
      if (step.kind === 'tree')
        await new TreeBuilder(path, blobStore, admit, { isWritable: true }).build([step.entries]);
      else if (step.kind === 'link') symlinkSync(step.target, path);
      else if (step.kind === 'file') writeFileSync(path, '');
      else mkdirSync(path);
      // A directory of the spool may pass on its setgid bit.
      if (step.kind === 'directory') chmodSync(path, 0o755);
    });
  }
  const listing = await listFiles(root);
  for (const step of steps) annotate(listing, step);
  await awaitNextTick(root, listing);
  return listing;
}

async function keepingModeAndTime(dir: string, change: () => Promise<void>): Promise<void> {
  const { mode, mtimeNs } = lstatSync(dir, { bigint: true });
  chmodSync(dir, 0o700);
  await change();
  chmodSync(dir, Number(mode & 0o777n));
  lutimesSync(dir, new Date(), fileTimeOf(microsecondsOf(mtimeNs)));
}

function annotate(files: Listing, step: CopyStep): void {
  const top = step.path.slice(1);
  if (step.kind !== 'tree') {
    Object.assign(files.get(top) ?? {}, { holdsMount: step.kind !== 'link' });
    return;
  }
  for (const { path, content, unsentBytes } of step.entries) {
    const given = { hash: content?.hash, isUnsent: unsentBytes !== undefined };
    Object.assign(files.get(top + path.slice(TREE_ROOT.length)) ?? {}, given);
  }
}
