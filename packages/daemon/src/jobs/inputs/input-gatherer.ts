import {
  checkAbsent,
  type Feed,
  FeedError,
  type FeedResult,
  featuresForInputs,
  IndexSet,
  type InputSource,
  InputTree,
  type JobId,
  type JobRecord,
  sourceNameOf,
  type TakenOutput,
  type TaskInputs,
  taskPatternsOf,
} from '@intertie/core';
import {
  type BlobStore,
  type BlobStores,
  type ManifestCache,
  type PinOwner,
  storeFileSet,
} from '@intertie/files';
import { type Blob, type FileSet, LIMITS, MalformedError, type ManifestEntry } from '@intertie/protocol';
import pLimit from 'p-limit';
import { type JobReader, type StoredJob, successfulAttemptOf } from '../../store/job-reader.ts';
import { EMPTY_LOG } from '../results/log-files.ts';
import type { InputRefresher, OwnInputs } from './input-refresher.ts';
import type { JobOutputReader } from './job-output-reader.ts';

const CONCURRENCY = 16;
const OWN_INPUTS: InputSource = { label: 'its own inputs' };

/** A set of files to add to a job's inputs, with the blob store that has them and the task that made them. */
interface Contribution {
  blobStore: BlobStore;
  set: FileSet | ManifestEntry[] | undefined;
  source: InputSource;
}

function pathsOf(entries: ManifestEntry[]): Set<string> {
  return new Set(entries.map(({ path }) => path));
}

/**
 * Builds a job's inputs from its own and the outputs of the jobs or modules before it. It only adds files that are
 * named by their hash, so it is safe to repeat after an interruption at any point.
 */
export class InputGatherer {
  constructor(
    private readonly reader: JobReader,
    private readonly blobStores: BlobStores,
    private readonly manifests: ManifestCache,
    private readonly refresher: InputRefresher,
    private readonly jobOutputs: JobOutputReader,
  ) {}

  async gather(id: JobId, pinOwner: PinOwner): Promise<FeedResult> {
    const { record } = await this.#job(id);
    const target = this.blobStores.inputs({ kind: 'user', name: record.work.owner }, pinOwner);
    const sent = { inputs: record.work.inputs, taskInputs: await this.reader.taskInputs(id) };
    try {
      const own = record.refresh?.isDue
        ? await this.refresher.refresh(record, record.refresh, sent, target)
        : sent;
      return await this.#addOutputs(record, own, target);
    } catch (error) {
      if (error instanceof FeedError) return { kind: 'failed', failure: error.failure };
      // Each merged set of files was valid by itself, so the result can only be invalid by being too large.
      if (error instanceof MalformedError)
        return { kind: 'failed', failure: { cause: 'inputs-too-large', detail: error.message } };
      throw error;
    }
  }

  async #addOutputs(record: JobRecord, own: OwnInputs, target: BlobStore): Promise<FeedResult> {
    const merge = this.#mergerInto(target);
    const { patterns = [], absent = [] } = record.refresh ?? {};
    const named = taskPatternsOf(patterns, record, own.taskInputs);
    const required = taskPatternsOf(absent, record, own.taskInputs);
    const taken = (await this.jobOutputs.outputsFor(record)).map((outputs) => outputs.select(named));
    const shared = new InputTree();
    // The outputs of jobs go first, so that the user's copy of a file is compared only with its last version.
    await merge(shared, this.#contributionsOf(taken.flatMap(({ shared }) => shared)));
    await merge(shared, [{ blobStore: target, set: own.inputs, source: OWN_INPUTS }]);
    for (const feed of record.takes?.filter(({ module, paired }) => module && !paired) ?? [])
      for await (const page of this.#outputsOf(feed)) await merge(shared, page);
    const sharedPaths = pathsOf(shared.entries);
    checkAbsent(required.shared, [sharedPaths]);
    const inputs = await storeFileSet(target, shared.entries);

    // Each task's set is rebuilt even if it gains nothing, because it must not repeat any of the shared inputs.
    const tasks = await this.#contributionsByTask(record, own.taskInputs, target);
    const entriesByTask: ManifestEntry[][] = [];
    let files = 0;
    const limit = pLimit(CONCURRENCY);
    const storing = limit.map(tasks, async (contributions, position) => {
      const tree = new InputTree(shared);
      const fromJobs = this.#contributionsOf(taken.flatMap(({ byTask }) => byTask[position] ?? []));
      await merge(tree, [...fromJobs, ...contributions]);
      const { entries } = tree;
      checkAbsent(required.byTask[position] ?? [], [pathsOf(entries), sharedPaths]);
      entriesByTask.push(entries);
      files += entries.filter(({ content }) => content).length;
      if (files > LIMITS.ownInputFiles)
        throw new FeedError({
          cause: 'inputs-too-large',
          detail: `its tasks have over ${LIMITS.ownInputFiles} inputs of their own`,
        });
      return { ...own.taskInputs[position], inputs: await storeFileSet(target, entries) };
    });
    const taskInputs = await storing.finally(() => limit.clearQueue());
    await target.sync();
    return { kind: 'inputs', inputs, taskInputs, features: featuresForInputs(shared.entries, entriesByTask) };
  }

  #contributionsOf(outputs: TakenOutput[]): Contribution[] {
    return outputs.map(({ entry, source, site }) => ({
      blobStore: this.blobStores.results(site),
      set: [entry],
      source,
    }));
  }

  /** Lists each task's own inputs, and the outputs of the task with the same index in each paired module. */
  async #contributionsByTask(
    record: JobRecord,
    own: TaskInputs[],
    target: BlobStore,
  ): Promise<Contribution[][]> {
    const pairedFeeds = record.takes?.filter(({ paired }) => paired) ?? [];
    if (own.length + pairedFeeds.length === 0) return [];
    const indices = new IndexSet(record.indices);
    const tasks = Array.from({ length: indices.size }, (_, position): Contribution[] => [
      { blobStore: target, set: own[position]?.inputs, source: OWN_INPUTS },
    ]);
    for (const feed of pairedFeeds) {
      for await (const page of this.#outputsOf(feed))
        for (const output of page) tasks[indices.positionOf(output.index) ?? -1]?.push(output);
    }
    return tasks;
  }

  /** Adds files to a tree in order, so that a conflict is always reported the same way, and links them into `target`. */
  #mergerInto(target: BlobStore): (tree: InputTree, contributions: Contribution[]) => Promise<void> {
    const limit = pLimit(CONCURRENCY);
    return async (tree, contributions) => {
      const files = new Map<string, { blobStore: BlobStore; blob: Blob }>();
      for (const { blobStore, set, source } of contributions) {
        if (!set) continue;
        const entries = Array.isArray(set) ? set : (await this.manifests.read(blobStore, set)).entries;
        const failure = tree.add(entries, source);
        if (failure) throw new FeedError(failure);
        if (blobStore !== target)
          for (const { content: blob } of entries) if (blob) files.set(blob.hash, { blobStore, blob });
      }
      // An empty log has no file in any blob store to link to.
      await limit.map(files.values(), async ({ blobStore, blob }) => {
        await (blob.bytes === 0 ? target.put(EMPTY_LOG, []) : target.linkFrom(blobStore, blob));
      });
    };
  }

  async *#outputsOf({ module = '', jobs }: Feed): AsyncGenerator<(Contribution & { index: number })[]> {
    for (const id of jobs) {
      const job = await this.#job(id);
      const isArray = job.progress.total > 1 || jobs.length > 1;
      const { after: awaited = [], fromJobs = [] } = job.record;
      const after = [...awaited.flatMap((earlier) => earlier.module ?? []), ...fromJobs.map(sourceNameOf)];
      for await (const page of this.reader.touchedTasks(job)) {
        yield page.flatMap((task) => {
          const [{ index }, attempt] = [task, successfulAttemptOf(task)];
          if (!attempt) return [];
          const label = isArray ? `task ${index} of ${module}` : `module ${module}`;
          const source = { label, module: { name: module, after } };
          return {
            index,
            blobStore: this.blobStores.results(attempt.site),
            set: attempt.outcome.outputs,
            source,
          };
        });
      }
    }
  }

  async #job(id: JobId): Promise<StoredJob> {
    const job = await this.reader.job(id);
    if (!job) throw new Error(`job ${id} is not in the store`);
    return job;
  }
}
