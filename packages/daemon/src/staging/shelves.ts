import { readdirSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { AttemptKey, Supplier } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { Shelf } from './shelf.ts';

const CACHE_PREFIX = 'cache-';

/**
 * All of a site's files. Each supplier has a shelf of its own, so a hash is no password: to name a
 * file is to name it on the shelf of those who have shown that they hold its bytes.
 */
export class Shelves {
  readonly incomingDir: string;
  private readonly spoolDir: string;
  readonly #shelves = new Map<string, Shelf>();

  private constructor(private readonly root: string) {
    this.incomingDir = join(root, 'incoming');
    this.spoolDir = join(root, 'spool');
  }

  static async open(siteDir: string): Promise<Shelves> {
    const shelves = new Shelves(join(siteDir, 'files'));
    for (const dir of [shelves.incomingDir, shelves.spoolDir])
      await mkdir(dir, { recursive: true, mode: 0o700 });
    return shelves;
  }

  /** A user's uploads, or the cache of a peer's inputs. */
  inputs(supplier: Supplier): Shelf {
    return this.#named(supplier.kind === 'user' ? `user-${supplier.name}` : CACHE_PREFIX + supplier.site);
  }

  /** The results of our own tasks, by the site that made them. */
  results(site: SiteId): Shelf {
    return this.#named(`results-${site}`);
  }

  /** A guest's results, until its origin has them. The origin checks them, so they need no flush. */
  spool(key: AttemptKey): Shelf {
    return new Shelf(join(this.spoolDir, key), this.incomingDir, false);
  }

  spooledKeys(): AttemptKey[] {
    return readdirSync(this.spoolDir) as AttemptKey[];
  }

  async cachedSites(): Promise<SiteId[]> {
    const names = await readdir(this.root);
    return names
      .filter((name) => name.startsWith(CACHE_PREFIX))
      .map((name) => name.slice(CACHE_PREFIX.length) as SiteId);
  }

  #named(name: string): Shelf {
    const shelf = this.#shelves.get(name) ?? new Shelf(join(this.root, name), this.incomingDir);
    this.#shelves.set(name, shelf);
    return shelf;
  }
}
