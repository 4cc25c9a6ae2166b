import { dirname, resolve } from 'node:path';
import { childPath, isWithin, Listing, type SnapshotEntry, splitPath } from '@intertie/core';
import type { SoftwareFinder } from './software-tops.ts';
import type { View } from './view.ts';

/** Larger software is sent like any other files, as far as copies are seen to use it. */
const LIMITS = { entries: 200_000, bytes: 2 ** 36 };
/** These name the interpreter of a venv, and the projects that are installed as editable. */
const NAMES_PATHS = /\/pyvenv\.cfg$|-packages\/([^/]+\.(pth|egg-link)|__editable__[^/]+\.py)$/;

export interface ListedSoftware {
  listing: Listing;
  /** Its links that lead out of it. */
  links: string[];
  /** Its files that may name paths outside it. */
  settings: string[];
}

/** Lists all that lies at the real path `top`, to be sent whole. Undefined if that is too much, or may not leave. */
export async function listSoftware(
  top: string,
  view: View,
  finder: SoftwareFinder,
): Promise<ListedSoftware | undefined> {
  const software: ListedSoftware = { listing: new Listing(), links: [], settings: [] };
  const { reader } = view;
  // Another allowed directory may lie within this one, and permit fewer sites.
  const inner = reader.rules.rules.allowed.map(({ path }) => path).filter((path) => isWithin(top, path));
  let { entries: entriesLeft, bytes: bytesLeft } = LIMITS;

  const add = async (path: string, entry: SnapshotEntry): Promise<void> => {
    if (entry.withheld || entriesLeft < 0 || (inner.includes(path) && !view.admit(path, 'likely'))) return;
    if (entry.type === 'file') [entry.isComplete, bytesLeft] = [true, bytesLeft - entry.bytes];
    if (NAMES_PATHS.test(path)) software.settings.push(path);
    if (entry.link && !isWithin(top, resolve(dirname(path), entry.link))) software.links.push(path);
    if (entry.type !== 'directory' || path.endsWith('/.git')) return;
    const isApart = dirname(path) === top && finder.isApart(path);
    // Of what lies apart, conda lists only its environments. The rest changes too often to be part of the tree.
    if (isApart && !path.endsWith('/envs')) return;
    const { entries, withheld } = await reader.list(path, entriesLeft);
    entriesLeft -= withheld === 'too-many-entries' ? Infinity : entries.size;
    Object.assign(entry, { withheld, isComplete: !withheld });
    for (const [name, child] of entries)
      if (!isApart || child.type === 'file') await add(childPath(path, name), child);
    software.listing.set(path, entries);
  };

  const entry = await reader.entryAt(top);
  if (!entry || entry.withheld || entry.type === 'link') return undefined;
  await add(top, entry);
  const [dir, name] = splitPath(top);
  software.listing.set(dir, new Map([[name, entry]]));
  return entriesLeft < 0 || bytesLeft < 0 ? undefined : software;
}
