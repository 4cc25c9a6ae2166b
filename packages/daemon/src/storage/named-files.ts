import { type Cargo, chunks, type JobRecord, jobKey, resultsOf, type TaskInputs } from '@intertie/core';
import type { FileSet } from '@intertie/protocol';
import { errorCode } from '../staging/disk.ts';
import type { Manifests } from '../staging/manifests.ts';
import type { Shelf } from '../staging/shelf.ts';
import type { Shelves } from '../staging/shelves.ts';
import type { Snapshot } from '../store/store.ts';

const MANIFESTS_AT_ONCE = 16;

/** 52 bits of a hash, which take far less memory than its text. A clash only keeps a file longer. */
function fingerprintOf(hash: string): number {
  return Number.parseInt(hash.slice(0, 13), 16);
}

/** The files that a snapshot's jobs and tasks name. */
export class NamedFiles {
  /** By the directory of their shelf. */
  readonly #named = new Map<string, Set<number>>();
  /** Shelves with a manifest that cannot be read, and its path. Any file there may be needed. */
  readonly inDoubt = new Map<string, string>();
  readonly #listed = new Set<string>();
  #unlisted: { shelf: Shelf; set: FileSet }[] = [];

  private constructor(
    private readonly shelves: Shelves,
    private readonly manifests: Manifests,
  ) {}

  static async of(snapshot: Snapshot, shelves: Shelves, manifests: Manifests): Promise<NamedFiles> {
    const files = new NamedFiles(shelves, manifests);
    await files.#addJobs(snapshot);
    return files;
  }

  includes(shelf: Shelf, hash: string): boolean {
    return this.inDoubt.has(shelf.dir) || (this.#named.get(shelf.dir)?.has(fingerprintOf(hash)) ?? false);
  }

  async #addJobs(snapshot: Snapshot): Promise<void> {
    const inputShelves = new Map<string, Shelf>();
    const addInputs = (key: string, tasks: TaskInputs[]): void => {
      const shelf = inputShelves.get(key);
      if (shelf) this.#add(shelf, { sets: tasks.flatMap(({ inputs }) => inputs ?? []), blobs: [] });
    };
    const addJob = (key: string, { work }: JobRecord): void => {
      inputShelves.set(key, this.shelves.inputs({ kind: 'user', name: work.owner }));
      addInputs(key, [work]);
    };
    await this.#each(snapshot.pages('openJob'), addJob);
    await this.#each(snapshot.pages('closedJob'), (key, { record }) => addJob(key, record));
    for (const table of ['openInputs', 'closedInputs'] as const)
      await this.#each(snapshot.pages(table), addInputs);
    for (const table of ['openTask', 'closedTask'] as const) {
      await this.#each(snapshot.pages(table), (_, { job, history }) => {
        // Those of a removed job may still be there.
        if (!inputShelves.has(jobKey(job))) return;
        for (const { site, outcome } of history) this.#add(this.shelves.results(site), resultsOf(outcome));
      });
    }
  }

  async #each<Row>(
    pages: AsyncIterable<[string, Row][]>,
    add: (key: string, row: Row) => void,
  ): Promise<void> {
    for await (const page of pages) {
      for (const [key, row] of page) add(key, row);
      const sets = this.#unlisted;
      this.#unlisted = [];
      for (const batch of chunks(sets, MANIFESTS_AT_ONCE))
        await Promise.all(batch.map(({ shelf, set }) => this.#list(shelf, set)));
    }
  }

  #add(shelf: Shelf, { sets, blobs }: Cargo): void {
    for (const { hash } of blobs) this.#name(shelf, hash);
    for (const set of sets) {
      // Not judged by its name alone: a task may also have written these bytes as a plain file.
      const path = shelf.pathOf(set.manifest.hash);
      if (this.#listed.has(path)) continue;
      this.#listed.add(path);
      this.#name(shelf, set.manifest.hash);
      this.#unlisted.push({ shelf, set });
    }
  }

  async #list(shelf: Shelf, set: FileSet): Promise<void> {
    try {
      for (const hash of (await this.manifests.read(shelf, set)).blobs.keys()) this.#name(shelf, hash);
    } catch (error) {
      // One that is not there, as after a restore without files, names nothing.
      if (errorCode(error) !== 'ENOENT') this.inDoubt.set(shelf.dir, shelf.pathOf(set.manifest.hash));
    }
  }

  #name({ dir }: Shelf, hash: string): void {
    this.#named.set(dir, (this.#named.get(dir) ?? new Set<number>()).add(fingerprintOf(hash)));
  }
}
