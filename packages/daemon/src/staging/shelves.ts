import { readdirSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { AttemptKey, Supplier } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { ifMissing } from './disk.ts';
import { type Holder, Holds } from './holds.ts';
import { Shelf } from './shelf.ts';
import { SpoolRoom } from './spool-room.ts';

const PREFIXES = { user: 'user-', results: 'results-', cache: 'cache-' } as const;

export type OwnShelf = { shelf: Shelf } & ({ user: string } | { site: SiteId });

/**
 * All of a site's files. Each supplier has a shelf of its own, so a hash is no password: to name a
 * file is to name it on the shelf of those who have shown that they hold its bytes.
 *
 * Whoever fills a user's or a results shelf names a `holder`, or a sweep may take the files before a record names them.
 */
export class Shelves {
  readonly incomingDir: string;
  readonly holds = new Holds();
  readonly room: SpoolRoom;
  private readonly spoolDir: string;
  readonly #shelves = new Map<string, Shelf>();

  private constructor(private readonly root: string) {
    this.incomingDir = join(root, 'incoming');
    this.room = new SpoolRoom(this.incomingDir);
    this.spoolDir = join(root, 'spool');
  }

  /** Only for reading: it makes no directory. */
  static at(siteDir: string): Shelves {
    return new Shelves(join(siteDir, 'files'));
  }

  static async open(siteDir: string): Promise<Shelves> {
    const shelves = Shelves.at(siteDir);
    for (const dir of [shelves.incomingDir, shelves.spoolDir])
      await mkdir(dir, { recursive: true, mode: 0o700 });
    return shelves;
  }

  /** A user's uploads, or the cache of a peer's inputs. */
  inputs(supplier: Supplier, holder?: Holder): Shelf {
    const name = supplier.kind === 'user' ? PREFIXES.user + supplier.name : PREFIXES.cache + supplier.site;
    return this.#heldFor(holder, this.#named(name));
  }

  /** The results of our own tasks, by the site that made them. */
  results(site: SiteId, holder?: Holder): Shelf {
    return this.#heldFor(holder, this.#named(PREFIXES.results + site));
  }

  /** A guest's results, until its origin has them. The origin checks them, so they need no flush if it can run the task again. */
  spool(key: AttemptKey, durable = false): Shelf {
    return new Shelf(join(this.spoolDir, key), this.incomingDir, durable, this.room.forCopies('guests'));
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
  async own(): Promise<OwnShelf[]> {
    const [users, sites] = [await this.users(), await this.#suppliers<SiteId>('results')];
    return [
      ...users.map((user) => ({ user, shelf: this.inputs({ kind: 'user', name: user }) })),
      ...sites.map((site) => ({ site, shelf: this.results(site) })),
    ];
  }

  async #suppliers<Name extends string>(kind: keyof typeof PREFIXES): Promise<Name[]> {
    const prefix = PREFIXES[kind];
    const names = (await readdir(this.root).catch(ifMissing)) ?? [];
    return names.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length) as Name);
  }

  #heldFor(holder: Holder | undefined, shelf: Shelf): Shelf {
    return holder ? shelf.watched((hash) => this.holds.add(holder, shelf.pathOf(hash))) : shelf;
  }

  #named(name: string): Shelf {
    const shelf =
      this.#shelves.get(name) ??
      new Shelf(join(this.root, name), this.incomingDir, true, this.room.forCopies('own'));
    this.#shelves.set(name, shelf);
    return shelf;
  }
}
