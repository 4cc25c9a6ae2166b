// Makes a job's inputs from its own and the outputs of the jobs or modules before it. It only adds files that
// are named by their hash, so it is safe to repeat from any point.
import {
  decidingAttempt,
  type Feed,
  FeedError,
  type FeedResult,
  featuresForInputs,
  IndexSet,
  type InputSource,
  InputTree,
  type JobId,
  type JobRecord,
  type TaskInputs,
} from '@intertie/core';
import type { BlobStore, BlobStores, PinOwner } from '@intertie/files';
import { type ManifestCache, storeFileSet } from '@intertie/files';
import {
  type Blob,
  type FileSet,
  LIMITS,
  MalformedError,
  type ManifestEntry,
  type SiteId,
} from '@intertie/protocol';
import pLimit from 'p-limit';
import type { JobReader } from '../../store/job-reader.ts';
import { RefreshedInputs } from './refreshed-inputs.ts';

const PAGE_TASKS = 1_000;
const AT_ONCE = 16;
const OWN: InputSource = { label: 'its own inputs' };

export interface Sources {
  reader: JobReader;
  blobStores: BlobStores;
  manifests: ManifestCache;
  nameOf(site: SiteId): string;
}

/** Files on some shelf, and who brought them. */
interface Delivery {
  blobStore: BlobStore;
  set: FileSet | undefined;
  source: InputSource;
}

export async function gatherModuleInputs(id: JobId, sources: Sources, holder: PinOwner): Promise<FeedResult> {
  const job = await sources.reader.job(id);
  if (!job) throw new Error(`job ${id} is not in the store`);
  try {
    return await new ModuleInputs(job.record, sources, holder).gather();
  } catch (error) {
    if (error instanceof FeedError) return { kind: 'failed', failure: error.failure };
    // Each part was a valid set, so the whole can only be too large.
    if (error instanceof MalformedError)
      return { kind: 'failed', failure: { cause: 'inputs-too-large', detail: error.message } };
    throw error;
  }
}

class ModuleInputs {
  readonly #blobStore: BlobStore;
  readonly #shared = new InputTree();
  readonly #ownOfEachTask: ManifestEntry[][] = [];
  readonly #fileLimit = pLimit(AT_ONCE);

  constructor(
    private readonly record: JobRecord,
    private readonly sources: Sources,
    holder: PinOwner,
  ) {
    this.#blobStore = sources.blobStores.inputs({ kind: 'user', name: record.work.owner }, holder);
  }

  async gather(): Promise<FeedResult> {
    const { record, sources } = this;
    const { id, work, refresh, takes = [] } = record;
    const sent = { inputs: work.inputs, taskInputs: await sources.reader.taskInputs(id) };
    const own = refresh?.isDue
      ? await new RefreshedInputs(record, refresh, sources, this.#blobStore).gather(sent)
      : sent;
    await this.#take(this.#shared, [{ blobStore: this.#blobStore, set: own.inputs, source: OWN }]);
    for (const feed of takes.filter(({ paired }) => !paired)) {
      for await (const page of this.#outputsOf(feed)) await this.#take(this.#shared, page);
    }
    const inputs = await storeFileSet(this.#blobStore, this.#shared.entries);
    const taskInputs = await this.#perTask(
      own.taskInputs,
      takes.filter(({ paired }) => paired),
    );
    await this.#blobStore.sync();
    const features = featuresForInputs(this.#shared.entries, this.#ownOfEachTask);
    return { kind: 'inputs', inputs, taskInputs, features };
  }

  /** Made anew even with no pairs, since a task's own inputs must repeat nothing of the shared ones. */
  async #perTask(own: TaskInputs[], pairs: Feed[]): Promise<TaskInputs[]> {
    if (own.length + pairs.length === 0) return [];
    const indices = new IndexSet(this.record.indices);
    const tasks = Array.from({ length: indices.size }, (_, position): Delivery[] => [
      { blobStore: this.#blobStore, set: own[position]?.inputs, source: OWN },
    ]);
    for (const feed of pairs) {
      for await (const page of this.#outputsOf(feed))
        for (const output of page) tasks[indices.positionOf(output.index) ?? -1]?.push(output);
    }

    let files = 0;
    const limit = pLimit(AT_ONCE);
    const shelving = limit.map(tasks, async (deliveries, position) => {
      const tree = new InputTree(this.#shared);
      await this.#take(tree, deliveries);
      const { entries } = tree;
      this.#ownOfEachTask.push(entries);
      files += entries.filter(({ content }) => content).length;
      if (files > LIMITS.ownInputFiles)
        throw new FeedError({
          cause: 'inputs-too-large',
          detail: `its tasks have over ${LIMITS.ownInputFiles} inputs of their own`,
        });
      return { item: own[position]?.item, inputs: await storeFileSet(this.#blobStore, entries) };
    });
    return shelving.finally(() => limit.clearQueue());
  }

  /** Adds them to the tree in their order, so that a clash is always told the same way, and to the owner's shelf. */
  async #take(tree: InputTree, deliveries: Delivery[]): Promise<void> {
    const files = new Map<string, { blobStore: BlobStore; blob: Blob }>();
    for (const { blobStore, set, source } of deliveries) {
      if (!set) continue;
      const { entries, blobs } = await this.sources.manifests.read(blobStore, set);
      const failure = tree.add(entries, source);
      if (failure) throw new FeedError(failure);
      if (blobStore !== this.#blobStore)
        for (const [hash, blob] of blobs) files.set(hash, { blobStore, blob });
    }
    await this.#fileLimit.map(files.values(), ({ blobStore, blob }) =>
      this.#blobStore.linkFrom(blobStore, blob),
    );
  }

  async *#outputsOf({ module, jobs }: Feed): AsyncGenerator<(Delivery & { index: number })[]> {
    const { reader, blobStores } = this.sources;
    for (const id of jobs) {
      const job = await reader.job(id);
      if (!job) throw new Error(`job ${id} is not in the store`);
      const isArray = job.progress.total > 1 || jobs.length > 1;
      const after = job.record.after?.flatMap((earlier) => earlier.module ?? []) ?? [];
      for (let from = 0; from < job.progress.touched; from += PAGE_TASKS) {
        yield (await reader.tasks(job, from, PAGE_TASKS)).flatMap((stored) => {
          const { index } = stored;
          const attempt =
            stored.kind === 'closed' && stored.task.state === 'succeeded' && decidingAttempt(stored.task);
          const label = isArray ? `task ${index} of ${module}` : `module ${module}`;
          const source = { label, module: { name: module, after } };
          return attempt
            ? [{ index, blobStore: blobStores.results(attempt.site), set: attempt.outcome.outputs, source }]
            : [];
        });
      }
    }
  }
}
