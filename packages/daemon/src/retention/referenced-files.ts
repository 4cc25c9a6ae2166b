import { errorCode } from '@intertie/common';
import { chunks, type FileRefs, type JobRecord, jobKey, resultsOf, type TaskInputs } from '@intertie/core';
import type { BlobStore, BlobStores, ManifestCache } from '@intertie/files';
import type { FileSet } from '@intertie/protocol';
import type { Snapshot } from '../store/store.ts';

const MANIFESTS_AT_ONCE = 16;

/** 52 bits of a hash, which take far less memory than its text. A clash only keeps a file longer. */
function fingerprintOf(hash: string): number {
  return Number.parseInt(hash.slice(0, 13), 16);
}

/** The files that a snapshot's jobs and tasks name. */
export class ReferencedFiles {
  /** By the directory of their shelf. */
  readonly #named = new Map<string, Set<number>>();
  /** Shelves with a manifest that cannot be read, and its path. Any file there may be needed. */
  readonly inDoubt = new Map<string, string>();
  readonly #listed = new Set<string>();
  #unlisted: { blobStore: BlobStore; set: FileSet }[] = [];

  private constructor(
    private readonly blobStores: BlobStores,
    private readonly manifests: ManifestCache,
  ) {}

  static async of(
    snapshot: Snapshot,
    blobStores: BlobStores,
    manifests: ManifestCache,
  ): Promise<ReferencedFiles> {
    const files = new ReferencedFiles(blobStores, manifests);
    await files.#addJobs(snapshot);
    return files;
  }

  includes(blobStore: BlobStore, hash: string): boolean {
    return (
      this.inDoubt.has(blobStore.dir) || (this.#named.get(blobStore.dir)?.has(fingerprintOf(hash)) ?? false)
    );
  }

  async #addJobs(snapshot: Snapshot): Promise<void> {
    const inputBlobStores = new Map<string, BlobStore>();
    const addInputs = (key: string, tasks: TaskInputs[]): void => {
      const blobStore = inputBlobStores.get(key);
      if (blobStore) this.#add(blobStore, { sets: tasks.flatMap(({ inputs }) => inputs ?? []), blobs: [] });
    };
    const addJob = (key: string, { work }: JobRecord): void => {
      inputBlobStores.set(key, this.blobStores.inputs({ kind: 'user', name: work.owner }));
      addInputs(key, [work]);
    };
    await this.#each(snapshot.pages('openJob'), addJob);
    await this.#each(snapshot.pages('closedJob'), (key, { record }) => addJob(key, record));
    for (const table of ['openInputs', 'closedInputs'] as const)
      await this.#each(snapshot.pages(table), addInputs);
    for (const table of ['openTask', 'closedTask'] as const) {
      await this.#each(snapshot.pages(table), (_, { job, history }) => {
        // Those of a removed job may still be there.
        if (!inputBlobStores.has(jobKey(job))) return;
        for (const { site, outcome } of history) this.#add(this.blobStores.results(site), resultsOf(outcome));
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
        await Promise.all(batch.map(({ blobStore, set }) => this.#list(blobStore, set)));
    }
  }

  #add(blobStore: BlobStore, { sets, blobs }: FileRefs): void {
    for (const { hash } of blobs) this.#name(blobStore, hash);
    for (const set of sets) {
      // Not judged by its name alone: a task may also have written these bytes as a plain file.
      const path = blobStore.pathOf(set.manifest.hash);
      if (this.#listed.has(path)) continue;
      this.#listed.add(path);
      this.#name(blobStore, set.manifest.hash);
      this.#unlisted.push({ blobStore, set });
    }
  }

  async #list(blobStore: BlobStore, set: FileSet): Promise<void> {
    try {
      for (const hash of (await this.manifests.read(blobStore, set)).blobs.keys())
        this.#name(blobStore, hash);
    } catch (error) {
      // One that is not there, as after a restore without files, names nothing.
      if (errorCode(error) !== 'ENOENT') this.inDoubt.set(blobStore.dir, blobStore.pathOf(set.manifest.hash));
    }
  }

  #name({ dir }: BlobStore, hash: string): void {
    this.#named.set(dir, (this.#named.get(dir) ?? new Set<number>()).add(fingerprintOf(hash)));
  }
}
