import { contentHashOf, type FileSet, type SiteId, type Work } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import type { Context, Stored } from '../context/context.ts';
import { sharedSetsOf } from '../jobs/launch.ts';
import { getOrCreate } from '../util/collections.ts';

/** This is more than one job can have. A host can be asked about a set that has been forgotten. */
const SETS_PER_SITE = 300;
/** A host evicts its least recently used files first, so a set that it had this lately is taken to be still there. */
const CONFIRMED_FOR_MS = 60_000;

/** What we last learned of one set of ours at one host. */
export interface CachedSet {
  bytes: number;
  missingBytes: number;
  /** For a mounted tree, its owner and path, which its next version will have too. */
  mount?: string;
}

export type PeerCacheTables = { cachedSet: CachedSet };

/** A shared set of a job, with the name under which it is mounted. */
export interface SharedSet {
  set: FileSet;
  mount?: string;
}

export function namedSetsOf(work: Work): SharedSet[] {
  const mounts = (work.mounts ?? []).map(({ path }) => `${work.owner} ${path}`);
  return sharedSetsOf(work).map((set, at) => ({ set, mount: mounts[work.inputs ? at - 1 : at] }));
}

/** Remembers which of our shared sets each peer holds. It learns only from a host's answers and starts of tasks. */
export class PeerCaches {
  /** Each site's sets by content hash, with the least recently noted first. */
  readonly #bySite = new Map<SiteId, Map<string, CachedSet>>();
  /** These times are not stored, since a host may evict anything while either side is down. */
  readonly #confirmedAtMs = new Map<SiteId, WeakMap<CachedSet, number>>();

  constructor(
    private readonly context: Context<PeerCacheTables>,
    stored: Stored<PeerCacheTables>,
  ) {
    for (const [key, known] of stored.cachedSet) {
      const [site, hash] = key.split('/') as [SiteId, string];
      getOrCreate(this.#bySite, site, () => new Map()).set(hash, known);
    }
  }

  /** Undefined for a set that we know nothing of at that site. */
  missingBytes(site: SiteId, set: FileSet): number | undefined {
    return this.#get(site, set)?.missingBytes;
  }

  /** Guesses that a tree differs from the site's last version of it only by the change in its size. */
  missingBytesOfNewVersion(site: SiteId, { set, mount }: SharedSet): number {
    const earlier = mount && this.#setsAt(site).findLast((known) => known.mount === mount);
    if (!earlier) return set.bytes;
    return Math.min(set.bytes, earlier.missingBytes + Math.abs(set.bytes - earlier.bytes));
  }

  /** False for a site that has never had a set of ours. */
  knowsOf(site: SiteId): boolean {
    return this.#bySite.has(site);
  }

  /** The size of all the sets of which the site may hold a part. */
  knownBytes(site: SiteId): number {
    return sumBy(this.#setsAt(site), ({ bytes }) => bytes);
  }

  isConfirmed(site: SiteId, set: FileSet): boolean {
    const known = this.#get(site, set);
    const atMs = known && this.#confirmedAtMs.get(site)?.get(known);
    return atMs !== undefined && this.context.nowMs - atMs < CONFIRMED_FOR_MS;
  }

  /** Records how much the site lacks of each of the work's shared sets, in their order. By default it lacks nothing. */
  note(site: SiteId, work: Work, missing: readonly number[] = []): void {
    for (const [at, { set, mount }] of namedSetsOf(work).entries()) {
      const sets = getOrCreate(this.#bySite, site, () => new Map());
      const [hash, missingBytes] = [contentHashOf(set), Math.min(missing[at] ?? 0, set.bytes)];
      const known = { bytes: set.bytes, missingBytes, mount };
      if (sets.get(hash)?.missingBytes !== missingBytes)
        this.context.put('cachedSet', `${site}/${hash}`, known);
      sets.delete(hash);
      sets.set(hash, known);
      getOrCreate(this.#confirmedAtMs, site, () => new WeakMap()).set(known, this.context.nowMs);
      const [oldest] = sets.keys();
      if (oldest !== undefined && sets.size > SETS_PER_SITE) this.#delete(site, oldest);
    }
  }

  /** Records that a long transfer begins, since the site may hold a part of the sets even if it is interrupted. */
  noteSending(site: SiteId, work: Work): void {
    this.note(
      site,
      work,
      sharedSetsOf(work).map((set) => this.missingBytes(site, set) ?? set.bytes),
    );
    this.doubt(site);
  }

  /** Called when the site may have evicted anything. Its sets count as held, but no longer as confirmed. */
  doubt(site: SiteId): void {
    this.#confirmedAtMs.delete(site);
  }

  forget(site: SiteId): void {
    for (const hash of this.#bySite.get(site)?.keys() ?? []) this.#delete(site, hash);
    this.#bySite.delete(site);
    this.doubt(site);
  }

  #get(site: SiteId, set: FileSet): CachedSet | undefined {
    return this.#bySite.get(site)?.get(contentHashOf(set));
  }

  #setsAt(site: SiteId): CachedSet[] {
    return [...(this.#bySite.get(site)?.values() ?? [])];
  }

  #delete(site: SiteId, hash: string): void {
    this.#bySite.get(site)?.delete(hash);
    this.context.delete('cachedSet', `${site}/${hash}`);
  }
}
