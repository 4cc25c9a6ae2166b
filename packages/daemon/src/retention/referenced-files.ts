import { errorCode } from '@intertie/common';
import {
  type FileRefs,
  type JobRecord,
  jobKey,
  resultsOf,
  type SetRef,
  sharedSetsOf,
  type TaskInputs,
  uploaderOf,
} from '@intertie/core';
import type { BlobStore, BlobStores, ManifestCache } from '@intertie/files';
import type { FileSet } from '@intertie/protocol';
import pLimit from 'p-limit';
import type { Snapshot } from '../store/store.ts';

const CONCURRENT_MANIFESTS = 16;

/** The first 52 bits of a hash take far less memory than its text. A collision only keeps an unused file longer. */
function fingerprintOf(hash: string): number {
  return Number.parseInt(hash.slice(0, 13), 16);
}

/** The mark phase of garbage collection: the files that the jobs and tasks of a snapshot refer to. */
export class ReferencedFiles {
  /** The key is the directory of the blob store. */
  readonly #fingerprints = new Map<string, Set<number>>();
  /** The path of an unreadable manifest, by its blob store's directory. Any file in such a store may be needed. */
  readonly unreadableManifests = new Map<string, string>();
  readonly #knownManifests = new Set<string>();
  readonly #manifestsToRead: { blobStore: BlobStore; set: SetRef }[] = [];

  constructor(
    private readonly blobStores: BlobStores,
    private readonly manifests: ManifestCache,
  ) {}

  includes(blobStore: BlobStore, hash: string): boolean {
    return (
      this.unreadableManifests.has(blobStore.dir) ||
      (this.#fingerprints.get(blobStore.dir)?.has(fingerprintOf(hash)) ?? false)
    );
  }

  async addJobsOf(snapshot: Snapshot): Promise<void> {
    const inputBlobStores = new Map<string, BlobStore>();
    const addInputs = (key: string, tasks: TaskInputs[]): void => {
      const blobStore = inputBlobStores.get(key);
      if (blobStore) this.#add(blobStore, { sets: tasks.flatMap(({ inputs }) => inputs ?? []), blobs: [] });
    };
    const addJob = (key: string, { work }: JobRecord): void => {
      const blobStore = this.blobStores.inputs({ kind: 'user', name: work.owner });
      inputBlobStores.set(key, blobStore);
      this.#add(blobStore, { sets: sharedSetsOf(work), blobs: [] });
    };
    await this.#forEachRow(snapshot.pages('openJob'), (key, record) => {
      addJob(key, record);
      // A copy is never run again, so only an open one keeps an image that has been withdrawn.
      const { imageOwner: name, work } = record;
      if (name === undefined) return;
      const sets = sharedSetsOf(work).filter((set) => uploaderOf(record, set) === name);
      this.#add(this.blobStores.inputs({ kind: 'user', name }), { sets, blobs: [] });
    });
    await this.#forEachRow(snapshot.pages('closedJob'), (key, { record }) => addJob(key, record));
    for (const table of ['openInputs', 'closedInputs'] as const)
      await this.#forEachRow(snapshot.pages(table), addInputs);
    for (const table of ['openTask', 'closedTask'] as const) {
      await this.#forEachRow(snapshot.pages(table), (_, { job, history }) => {
        // The tasks of a removed job may not have been deleted yet.
        if (!inputBlobStores.has(jobKey(job))) return;
        for (const { site, outcome } of history) this.#add(this.blobStores.results(site), resultsOf(outcome));
      });
    }
  }

  async addTrees(user: string, trees: FileSet[]): Promise<void> {
    const blobStore = this.blobStores.inputs({ kind: 'user', name: user });
    this.#add(blobStore, { sets: trees.map((tree) => ({ ...tree, isTree: true })), blobs: [] });
    await this.#readManifests();
  }

  async #forEachRow<Row>(
    pages: AsyncIterable<[string, Row][]>,
    add: (key: string, row: Row) => void,
  ): Promise<void> {
    for await (const page of pages) {
      for (const [key, row] of page) add(key, row);
      await this.#readManifests();
    }
  }

  async #readManifests(): Promise<void> {
    await pLimit(CONCURRENT_MANIFESTS).map(this.#manifestsToRead.splice(0), ({ blobStore, set }) =>
      this.#readManifest(blobStore, set),
    );
  }

  #add(blobStore: BlobStore, { sets, blobs }: FileRefs): void {
    for (const { hash } of blobs) this.#mark(blobStore, hash);
    for (const set of sets) {
      // A marked hash does not prove that the manifest was read: a task may have written the same bytes as a plain file.
      const path = blobStore.pathOf(set.manifest.hash);
      if (this.#knownManifests.has(path)) continue;
      this.#knownManifests.add(path);
      this.#mark(blobStore, set.manifest.hash);
      this.#manifestsToRead.push({ blobStore, set });
    }
  }

  async #readManifest(blobStore: BlobStore, set: SetRef): Promise<void> {
    try {
      for (const { hash } of (await this.manifests.blobsOf(blobStore, set)).values())
        this.#mark(blobStore, hash);
    } catch (error) {
      // A missing manifest, as after a restore without files, refers to nothing.
      if (errorCode(error) !== 'ENOENT')
        this.unreadableManifests.set(blobStore.dir, blobStore.pathOf(set.manifest.hash));
    }
  }

  #mark({ dir }: BlobStore, hash: string): void {
    this.#fingerprints.set(dir, (this.#fingerprints.get(dir) ?? new Set<number>()).add(fingerprintOf(hash)));
  }
}
