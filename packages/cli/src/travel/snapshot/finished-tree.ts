import { childPath, type Listing } from '@intertie/core';
import { LRUCache } from 'lru-cache';
import type { TreeSource } from '../../trees/tree-source.ts';
import type { HomeReader } from './home-reader.ts';
import { digestOf, inspect } from './inspection.ts';
import type { ListedMount } from './mounts.ts';
import { pause } from './pause.ts';
import type { SecondNameTest } from './second-names.ts';
import { readTree } from './tree-content.ts';

/** An agent may hold the snapshots of many jobs that use one environment, and they share its listing. */
const listings = new LRUCache<string, WeakRef<Listing>>({ max: 1_000 });

const MAX_PLACES = 16;

export interface FinishedTree {
  source: TreeSource;
  listing: Listing;
  sent: { path: string; files: number; bytes: number };
  /** The same for the user to read. A home directory is named by the few things in it that leave, and not as a whole. */
  sentPlaces: FinishedTree['sent'][];
  cpuLevel?: string;
}

/** Withholds the files that turn out to be secret, by their content or under a second name. */
export async function finishTree(
  { path: top, isWritable, listing, inspection: ofSoftware }: ListedMount,
  testSecondNames: SecondNameTest,
  reader: HomeReader,
): Promise<FinishedTree> {
  const inspection = ofSoftware ?? (await inspect(top, listing));
  const [keys, unread] = [new Set(inspection.keys), new Set(inspection.unread)];
  const sent = { path: top, files: 0, bytes: 0 };
  const places = new Map<string, FinishedTree['sent']>();
  for (const [dir, entries] of listing.directories()) {
    let hasChanged = false;
    for (const [name, entry] of entries) {
      if (entry.type !== 'file' || entry.withheld) continue;
      const path = childPath(dir, name);
      const withheld = keys.has(path) ? 'credential' : testSecondNames(path, entry, ofSoftware !== undefined);
      if (withheld || unread.has(path)) {
        entries.set(name, { ...entry, withheld, isComplete: false });
        hasChanged = true;
      } else if (entry.isComplete) {
        const placePath = path.split('/', top.split('/').length + 1).join('/');
        const place = places.get(placePath) ?? { path: placePath, files: 0, bytes: 0 };
        places.set(placePath, place);
        for (const tally of [sent, place])
          [tally.files, tally.bytes] = [tally.files + 1, tally.bytes + entry.bytes];
      }
    }
    if (hasChanged) listing.set(dir, entries);
    await pause();
  }
  const digest = digestOf(listing);
  const shared = listings.get(digest)?.deref() ?? listing;
  listings.set(digest, new WeakRef(shared));
  const { settlesAtMs, unversioned } = reader;
  const source: TreeSource = {
    path: top,
    label: top,
    identity: reader.isVersioned(top) ? `snapshot 1 ${digest}` : undefined,
    bytes: sent.bytes,
    writable: isWritable || undefined,
    read: () => readTree(top, shared, { settlesAtMs, unversioned }),
  };
  const sentPlaces = isWritable && places.size <= MAX_PLACES ? [...places.values()] : [sent];
  return { source, listing: shared, sent, sentPlaces, cpuLevel: inspection.cpuLevel };
}
