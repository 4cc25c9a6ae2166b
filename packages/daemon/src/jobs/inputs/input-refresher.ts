import {
  checkFailuresFixed,
  EarlierOutputs,
  type InputRefresh,
  type JobRecord,
  type PastAttempt,
  type Refreshed,
  staleInput,
  type TaskInputs,
  taskPatternsOf,
} from '@intertie/core';
import { type BlobStore, type BlobStores, type ManifestCache, storeFileSet } from '@intertie/files';
import { type FileSet, findPathConflict, type ManifestEntry } from '@intertie/protocol';
import pLimit from 'p-limit';
import { earlierJobs } from '../../store/earlier-jobs.ts';
import { finalAttemptOf, type JobReader } from '../../store/job-reader.ts';
import { EMPTY_LOG } from '../results/log-files.ts';
import type { ResultFiles } from '../results/result-files.ts';

const CONCURRENT_FILES = 16;

export interface OwnInputs {
  inputs: FileSet | undefined;
  taskInputs: TaskInputs[];
}

/** Updates the inputs of a job with --after to what the earlier jobs wrote, as a shared file system would show them. */
export class InputRefresher {
  constructor(
    private readonly reader: JobReader,
    private readonly blobStores: BlobStores,
    private readonly manifests: ManifestCache,
    private readonly results: ResultFiles,
  ) {}

  /** `target` is the blob store of the job's owner. */
  async refresh(
    record: JobRecord,
    refresh: InputRefresh,
    sent: OwnInputs,
    target: BlobStore,
  ): Promise<OwnInputs> {
    const { taskInputs } = sent;
    const entriesOf = async ({ inputs }: TaskInputs): Promise<ManifestEntry[]> =>
      inputs ? (await this.manifests.read(target, inputs)).entries : [];
    const sharedCopies = await entriesOf(sent);
    const ownCopies = await pLimit(CONCURRENT_FILES).map(taskInputs, entriesOf);
    const outputs = await this.#earlierOutputs(record, refresh, [...sharedCopies, ...ownCopies.flat()]);
    outputs.checkItems(new Set(taskInputs.map(({ item }) => item)));

    const patterns = taskPatternsOf(refresh.patterns, record, taskInputs);
    const shared = outputs.refreshed(sharedCopies, patterns.shared);
    const refreshed: TaskInputs[] = [];
    for (const [position, task] of taskInputs.entries()) {
      const own = outputs.refreshed(ownCopies[position] ?? [], patterns.byTask[position] ?? []);
      refreshed.push({ ...task, inputs: await this.#store(own, target) });
    }
    return { inputs: await this.#store(shared, target), taskInputs: refreshed };
  }

  /** Includes the outputs of failed tasks, which a job with --after-any would also find on a shared file system. */
  async #earlierOutputs(
    record: JobRecord,
    refresh: InputRefresh,
    copies: ManifestEntry[],
  ): Promise<EarlierOutputs> {
    const earlier = await earlierJobs(this.reader, record);
    const removed = record.follows?.find(({ job }) => !earlier.has(job));
    if (removed) throw staleInput(`job ${removed.job} has been removed, with what it wrote`);
    checkFailuresFixed(record, earlier, copies);
    const outputs = new EarlierOutputs(record, refresh, copies);
    for (const job of [...earlier.values()].sort((a, b) => a.record.id - b.record.id)) {
      if (job.progress.finishedAt === undefined) continue;
      for await (const tasks of this.reader.touchedTasks(job)) {
        const attempts = tasks.flatMap((task) => finalAttemptOf(task) ?? []);
        const written = await pLimit(CONCURRENT_FILES).map(attempts, (each) =>
          this.#writtenBy(job.record, each),
        );
        for (const [at, attempt] of attempts.entries()) outputs.add(job.record, attempt, written[at] ?? []);
      }
    }
    return outputs;
  }

  async #writtenBy(earlier: JobRecord, attempt: PastAttempt): Promise<ManifestEntry[]> {
    const files = await this.results.list(earlier, attempt);
    if (!files) throw staleInput(`the site no longer has what job ${earlier.id} wrote`);
    return [...files.outputs, ...files.logs];
  }

  async #store(inputs: Refreshed[], target: BlobStore): Promise<FileSet | undefined> {
    const entries = inputs.map(({ entry }) => entry);
    const clash = findPathConflict(entries);
    if (clash !== undefined)
      throw staleInput(
        `an earlier job has put a file in the place of a directory, or the reverse, at ${JSON.stringify(clash)}`,
      );
    await pLimit(CONCURRENT_FILES).map(inputs, async ({ entry: { content }, from }) => {
      if (!content || !from) return;
      // An empty log has no file in any blob store to link to.
      if (content.bytes === 0) await target.put(EMPTY_LOG, []);
      else await target.linkFrom(this.blobStores.results(from), content);
    });
    return storeFileSet(target, entries);
  }
}
