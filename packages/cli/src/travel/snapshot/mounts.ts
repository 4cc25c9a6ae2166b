// Cuts what a selection shows into the trees that a copy mounts.
import { statSync } from 'node:fs';
import { childPath, type Entries, isWithin, Listing, mayBeWritable, writableTops } from '@intertie/core';
import { mountPathProblem } from '@intertie/protocol';
import { attempt, partition } from 'es-toolkit';
import { isInSystem } from '../../files/paths.ts';
import type { Inspection } from './inspection.ts';
import type { Selection } from './selection.ts';

export interface ListedMount {
  path: string;
  isWritable: boolean;
  listing: Listing;
  /** Only software has been inspected already. */
  inspection?: Inspection;
}

/** `written` are the real directories that must be writable. `parents` are the directories that lead to mounts. */
export function mountsOf(
  selection: Selection,
  written: string[],
): { mounts: ListedMount[]; parents: Listing } {
  const { view, software, places, links } = selection;
  const [allowed, others] = partition(
    [...places.keys()].filter((top) => view.entryAt(top) && !software.has(top) && !mountPathProblem(top)),
    (top) =>
      Boolean(places.get(top)?.isAllowed) && view.entryAt(top)?.type === 'directory' && mayBeWritable(top),
  );
  const writable = writableTops([...written, ...allowed], (dir) => attempt(() => statSync(dir).dev)[1]);
  const isHeld = (path: string, tops: string[]): boolean => tops.some((top) => isWithin(top, path));
  const readOnly = others.filter((top) => view.entryAt(top)?.type === 'directory' || !isHeld(top, writable));
  const loneLinks = [...links].filter(
    (link) => !isHeld(link, [...writable, ...readOnly]) && !selection.entryInSoftware(link),
  );
  const tops = [...writable, ...readOnly.filter((top) => !writable.includes(top)), ...loneLinks];
  const listings = new Map(tops.map((top) => [top, new Listing()]));
  const innermostFirst = [...tops, ...software.keys()].sort((a, b) => b.length - a.length);
  const parents = new Listing();

  for (const [dir, entries] of view.directories) {
    const listing = listings.get(innermostFirst.find((top) => isWithin(top, dir)) ?? '');
    const shown: Entries = new Map();
    for (const [name, entry] of entries) {
      const path = childPath(dir, name);
      listings.get(path)?.set(dir, new Map([[name, entry]]));
      const isTop = listings.has(path) || software.has(path);
      // A mount hides what the tree around it has at that path.
      if (listing) shown.set(name, isTop ? { ...entry, isComplete: false } : entry);
      else if (innermostFirst.some((top) => isWithin(path, top)) && !isInSystem(path))
        shown.set(name, { ...entry, isComplete: false });
    }
    (listing ?? parents).set(dir, shown);
  }
  const mounts = [
    ...[...listings].map(([path, listing]) => ({ path, listing, isWritable: writable.includes(path) })),
    ...[...software].map(([path, tree]) => ({ path, ...tree, isWritable: false })),
  ];
  return { mounts: mounts.sort((a, b) => (a.path < b.path ? -1 : 1)), parents };
}
