// A snapshot on disk is a directory, with a file for the listing of each tree.
import { createWriteStream, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip, gunzipSync } from 'node:zlib';
import { Listing, type Snapshot, snapshotOf } from '@intertie/core';
import { attempt, memoize } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { privateDirectory } from '../state/travel-state.ts';
import { digestOf } from './inspection.ts';

const SUMMARY = 'snapshot.json';

/** Where each listing was last saved. Hundreds of copies may share one environment, and home directories have quotas. */
const savedListings = new LRUCache<string, string>({ max: 1_000 });

/** `listings` are those of the mounts, and then that of the directories above them. */
export async function saveSnapshot(dir: string, snapshot: Snapshot, listings: Listing[]): Promise<void> {
  const { takenAt, sites, mounts } = snapshot;
  rmSync(dir, { recursive: true, force: true });
  privateDirectory(dir);
  const digests = listings.map(digestOf);
  for (const [at, listing] of listings.entries()) {
    const digest = digests[at] as string;
    const path = join(dir, `${digest}.gz`);
    const [isUnlinked] = attempt(() => linkSync(savedListings.get(digest) ?? '', path));
    if (isUnlinked) await pipeline(endedLines(listing), createGzip({ level: 1 }), createWriteStream(path));
    savedListings.set(digest, path);
  }
  writeFileSync(join(dir, SUMMARY), JSON.stringify({ takenAt, sites, mounts, digests }));
}

/** A tree's listing is read when it is first asked for, so the directory must stay while the snapshot is in use. */
export function loadSnapshot(dir: string): Snapshot {
  const { digests, ...fields } = JSON.parse(readFileSync(join(dir, SUMMARY), 'utf8'));
  const listingOf = (position: number): Listing => {
    const text = gunzipSync(readFileSync(join(dir, `${digests[position]}.gz`))).toString();
    return Listing.fromLines(text.split('\n').slice(0, -1));
  };
  return snapshotOf(fields, memoize(listingOf));
}

function* endedLines(listing: Listing): Generator<string> {
  for (const line of listing.lines()) yield `${line}\n`;
}
