import { readdirSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing } from '@intertie/common';
import type { AttemptKey, Supplier } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { SpoolSpace } from '../space/spool-space.ts';
import { BlobStore } from './blob-store.ts';
import { type PinOwner, Pins } from './pins.ts';

const PREFIXES = { user: 'user-', results: 'results-', cache: 'cache-' } as const;

export type OwnBlobStore = { blobStore: BlobStore } & ({ user: string } | { site: SiteId });

/**
 * All of a site's files. Each supplier has a shelf of its own, so a hash is no password: to name a
 * file is to name it on the shelf of those who have shown that they hold its bytes.
 *
 * Whoever fills a user's or a results shelf names a `holder`, or a sweep may take the files before a record names them.
 */
export class BlobStores {
  readonly incomingDir: string;
  readonly pins = new Pins();
  readonly space: SpoolSpace;
  private readonly spoolDir: string;
  readonly #blobStores = new Map<string, BlobStore>();

  private constructor(private readonly root: string) {
    this.incomingDir = join(root, 'incoming');
    this.space = new SpoolSpace(this.incomingDir);
    this.spoolDir = join(root, 'spool');
  }

  /** Only for reading: it makes no directory. */
  static at(siteDir: string): BlobStores {
    return new BlobStores(join(siteDir, 'files'));
  }

  static async open(siteDir: string): Promise<BlobStores> {
    const blobStores = BlobStores.at(siteDir);
    for (const dir of [blobStores.incomingDir, blobStores.spoolDir])
      await mkdir(dir, { recursive: true, mode: 0o700 });
    return blobStores;
  }

  /** A user's uploads, or the cache of a peer's inputs. */
  inputs(supplier: Supplier, holder?: PinOwner): BlobStore {
    const name = supplier.kind === 'user' ? PREFIXES.user + supplier.name : PREFIXES.cache + supplier.site;
    return this.#heldFor(holder, this.#named(name));
  }

  /** The results of our own tasks, by the site that made them. */
  results(site: SiteId, holder?: PinOwner): BlobStore {
    return this.#heldFor(holder, this.#named(PREFIXES.results + site));
  }

  /** A guest's results, until its origin has them. The origin checks them, so they need no flush if it can run the task again. */
  spool(key: AttemptKey, durable = false): BlobStore {
    return new BlobStore(join(this.spoolDir, key), this.incomingDir, durable, this.space.forCopies('guests'));
  }

  spooledKeys(): AttemptKey[] {
    return readdirSync(this.spoolDir) as AttemptKey[];
  }

  cachedSites(): Promise<SiteId[]> {
    return this.#suppliers('cache');
  }

  users(): Promise<string[]> {
    return this.#suppliers('user');
  }

  /** The shelves of this site's own users: their uploads and their results. */
  async own(): Promise<OwnBlobStore[]> {
    const [users, sites] = [await this.users(), await this.#suppliers<SiteId>('results')];
    return [
      ...users.map((user) => ({ user, blobStore: this.inputs({ kind: 'user', name: user }) })),
      ...sites.map((site) => ({ site, blobStore: this.results(site) })),
    ];
  }

  async #suppliers<Name extends string>(kind: keyof typeof PREFIXES): Promise<Name[]> {
    const prefix = PREFIXES[kind];
    const names = (await readdir(this.root).catch(ifMissing)) ?? [];
    return names.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length) as Name);
  }

  #heldFor(holder: PinOwner | undefined, blobStore: BlobStore): BlobStore {
    return holder ? blobStore.watched((hash) => this.pins.add(holder, blobStore.pathOf(hash))) : blobStore;
  }

  #named(name: string): BlobStore {
    const blobStore =
      this.#blobStores.get(name) ??
      new BlobStore(join(this.root, name), this.incomingDir, true, this.space.forCopies('own'));
    this.#blobStores.set(name, blobStore);
    return blobStore;
  }
}
