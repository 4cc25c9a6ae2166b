import { readdirSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing } from '@intertie/common';
import type { AttemptKey, Supplier } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { memoize } from 'es-toolkit';
import { SpoolSpace } from '../space/spool-space.ts';
import { BlobStore } from './blob-store.ts';
import { type PinOwner, Pins } from './pins.ts';

const PREFIXES = { user: 'user-', results: 'results-', cache: 'cache-' } as const;

export type OwnBlobStore = { blobStore: BlobStore } & ({ user: string } | { site: SiteId });

/**
 * All of a site's files. Each user and each partner has a blob store of its own, so knowing a hash gives no access:
 * a job can name only files whose bytes its submitter has supplied.
 *
 * Pass a `pinOwner` when adding uploads or results, or the garbage collector may remove them before a record refers to them.
 */
export class BlobStores {
  readonly incomingDir: string;
  readonly pins = new Pins();
  readonly space: SpoolSpace;
  private readonly spoolDir: string;
  readonly #storeNamed = memoize(
    (name: string) =>
      new BlobStore(join(this.root, name), this.incomingDir, true, this.space.forCopies('own')),
  );

  private constructor(readonly root: string) {
    this.incomingDir = join(root, 'incoming');
    this.space = new SpoolSpace(this.incomingDir);
    this.spoolDir = join(root, 'spool');
  }

  /** Opens the stores for reading only, without creating any directory. */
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
  inputs(supplier: Supplier, pinOwner?: PinOwner): BlobStore {
    const name = supplier.kind === 'user' ? PREFIXES.user + supplier.name : PREFIXES.cache + supplier.site;
    return this.#pinnedFor(pinOwner, this.#storeNamed(name));
  }

  /** The results of our own tasks, by the site that made them. */
  results(site: SiteId, pinOwner?: PinOwner): BlobStore {
    return this.#pinnedFor(pinOwner, this.#storeNamed(PREFIXES.results + site));
  }

  /** This store holds a guest's results until its origin has them. It need not be durable if the task may run again. */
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

  async uploads(): Promise<BlobStore[]> {
    return (await this.users()).map((name) => this.inputs({ kind: 'user', name }));
  }

  /** The stores of this site's own users, which hold their uploads and their results. */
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

  #pinnedFor(pinOwner: PinOwner | undefined, blobStore: BlobStore): BlobStore {
    return pinOwner
      ? blobStore.watched((hash) => this.pins.add(pinOwner, blobStore.pathOf(hash)))
      : blobStore;
  }
}
