// The last step of preparing a task with large inputs is a shell script. It runs on the task's own machine,
// because only that machine can tell whether an overlay works there.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readlinkSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { AttemptDir } from '../spool/attempt-dir.ts';

// These files lie in the attempt's directory, which is also where the script and the launcher start.
const SCRIPT = 'large-inputs';
const LISTING = 'placed';
/** `lower` links to the shared tree, `scratch` is for the kernel's own use, and `mark` says that an overlay was chosen. */
export const OVERLAY = { lower: 'shared', scratch: 'overlay-work', mark: 'overlaid' };

/** Shell that runs the script, if there is one. */
export const FINISH_INPUTS = `{ [ ! -e ${SCRIPT} ] || /bin/sh ${SCRIPT}; }`;

/**
 * The script chooses an overlay of `tree` if `overlayProbe` succeeds, or else copies the tree.
 * Then it lists the files, so that those that the task leaves alone need not be hashed again.
 */
export function writeFinishingScript(dir: AttemptDir, tree?: string, overlayProbe?: string): void {
  const overlay = `mkdir -p ${OVERLAY.scratch} && ${overlayProbe} && : >${OVERLAY.mark}`;
  // The pause puts the last copy in an earlier tick of the clock than the listing.
  const copy = `{ cp -RP --preserve=mode,timestamps --reflink="\${1:-auto}" ${OVERLAY.lower}/. work && sleep 0.02; }`;
  const list = `find work -type f -printf '%i %P\\0' >${LISTING}`;
  const steps = tree === undefined ? list : `{ ${overlayProbe ? `${overlay} || ` : ''}${copy}; } && ${list}`;
  linkTree(dir, tree);
  writeFileSync(join(dir.root, SCRIPT), `${steps}\n`);
}

/** Chooses an overlay without running the script, on a machine where one is known to work. */
export function chooseOverlay(dir: AttemptDir, tree: string): void {
  linkTree(dir, tree);
  mkdirSync(join(dir.root, OVERLAY.scratch), { recursive: true });
  writeFileSync(join(dir.root, OVERLAY.mark), '');
}

export function hasOverlay(dir: AttemptDir): boolean {
  return existsSync(join(dir.root, OVERLAY.mark));
}

function linkTree(dir: AttemptDir, tree: string | undefined): void {
  for (const name of [OVERLAY.lower, OVERLAY.mark]) rmSync(join(dir.root, name), { force: true });
  if (tree !== undefined) symlinkSync(tree, join(dir.root, OVERLAY.lower));
}

/** Runs the script on this machine. With `mustClone` it fails rather than take room for a copy. */
export async function finishInputs(dir: AttemptDir, mustClone: boolean): Promise<void> {
  await promisify(execFile)('/bin/sh', [SCRIPT, mustClone ? 'always' : 'auto'], { cwd: dir.root }).catch(
    ({ stderr }) => {
      throw new Error(`its inputs could not be copied: ${stderr.split('\n', 1)[0]}`);
    },
  );
}

export function sharedTreeOf(dir: AttemptDir): string | undefined {
  const link = join(dir.root, OVERLAY.lower);
  return existsSync(link) ? readlinkSync(link) : undefined;
}

export interface PlacedFiles {
  /** Each entry has the form "INODE PATH". */
  files: Set<string>;
  listedAtNs: bigint;
}

/** The files that the script listed, or undefined if it did not run. */
export async function readPlacedFiles(dir: AttemptDir): Promise<PlacedFiles | undefined> {
  const path = join(dir.root, LISTING);
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && { files: new Set((await readFile(path, 'utf8')).split('\0')), listedAtNs: stats.mtimeNs };
}
