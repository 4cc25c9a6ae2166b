// Brings the inputs of a job with --after up to date with what the earlier jobs wrote. It only adds files that
// are named by their hash, so it is safe to repeat from any point.

import { ifMissing } from '@intertie/common';
import {
  checkAbsent,
  checkFailuresFixed,
  decidingAttempt,
  type EarlierJob,
  EarlierOutputs,
  fillInPattern,
  IndexSet,
  type InputRefresh,
  type JobRecord,
  type PastAttempt,
  type Refreshed,
  staleInput,
  type TaskInputs,
} from '@intertie/core';
import type { BlobStore } from '@intertie/files';
import { storeFileSet } from '@intertie/files';
import { type FileSet, findPathConflict, type ManifestEntry } from '@intertie/protocol';
import pLimit from 'p-limit';
import { earlierJobs } from '../../store/earlier-jobs.ts';
import { EMPTY_LOG, logEntries } from '../results/log-files.ts';
import type { Sources } from './module-inputs.ts';

const PAGE_TASKS = 1_000;
const AT_ONCE = 16;

export interface OwnInputs {
  inputs: FileSet | undefined;
  taskInputs: TaskInputs[];
}

export class RefreshedInputs {
  readonly #fileLimit = pLimit(AT_ONCE);

  /** `shelf` is that of the job's owner. */
  constructor(
    private readonly record: JobRecord,
    private readonly refresh: InputRefresh,
    private readonly sources: Sources,
    private readonly blobStore: BlobStore,
  ) {}

  async gather({ inputs, taskInputs }: OwnInputs): Promise<OwnInputs> {
    const { record, refresh } = this;
    const sharedCopies = await this.#entriesOf(inputs);
    const ownCopies = await this.#fileLimit.map(taskInputs, (task) => this.#entriesOf(task.inputs));
    const outputs = await this.#earlierOutputs([...sharedCopies, ...ownCopies.flat()]);
    outputs.checkItems(new Set(taskInputs.map(({ item }) => item)));

    const isPerTask = (pattern: string): boolean =>
      fillInPattern(pattern, 0, taskInputs[0]?.item) !== pattern;
    const [perTask, sharedPatterns] = [
      refresh.patterns.filter(isPerTask),
      refresh.patterns.filter((pattern) => !isPerTask(pattern)),
    ];
    const shared = outputs.refreshed(sharedCopies, sharedPatterns);
    const sharedPaths = new Set(shared.map(({ entry }) => entry.path));
    checkAbsent(
      refresh.absent.filter((pattern) => !isPerTask(pattern)),
      [sharedPaths],
    );

    const indices = new IndexSet(record.indices);
    const refreshed: TaskInputs[] = [];
    for (const [position, { item }] of taskInputs.entries()) {
      const filledIn = (pattern: string): string => fillInPattern(pattern, indices.at(position), item);
      const own = outputs.refreshed(ownCopies[position] ?? [], perTask.map(filledIn));
      const ownPaths = new Set(own.map(({ entry }) => entry.path));
      checkAbsent(refresh.absent.filter(isPerTask).map(filledIn), [ownPaths, sharedPaths]);
      refreshed.push({ item, inputs: await this.#shelve(own) });
    }
    return { inputs: await this.#shelve(shared), taskInputs: refreshed };
  }

  async #earlierOutputs(copies: ManifestEntry[]): Promise<EarlierOutputs> {
    const { record, refresh } = this;
    const earlier = await earlierJobs(this.sources.reader, record);
    const removed = record.follows?.find(({ job }) => !earlier.has(job));
    if (removed) throw staleInput(`job ${removed.job} has been removed, with what it wrote`);
    checkFailuresFixed(record, earlier, copies);
    const outputs = new EarlierOutputs(record, refresh, copies);
    for (const job of [...earlier.values()].sort((a, b) => a.record.id - b.record.id))
      if (job.progress.finishedAt !== undefined) await this.#addOutputs(job, outputs);
    return outputs;
  }

  /** Those of failed tasks too, which a job that waits only for an end would find on a shared file system. */
  async #addOutputs(job: EarlierJob, outputs: EarlierOutputs): Promise<void> {
    for (let from = 0; from < job.progress.touched; from += PAGE_TASKS) {
      const tasks = await this.sources.reader.tasks(job, from, PAGE_TASKS);
      const attempts = tasks.flatMap(
        (stored) => (stored.kind === 'closed' && decidingAttempt(stored.task)) || [],
      );
      const written = await this.#fileLimit.map(attempts, (attempt) => this.#writtenBy(job.record, attempt));
      for (const [at, attempt] of attempts.entries()) outputs.add(job.record, attempt, written[at] ?? []);
    }
  }

  async #writtenBy(earlier: JobRecord, attempt: PastAttempt): Promise<ManifestEntry[]> {
    const { manifests, blobStores, nameOf } = this.sources;
    const { site, outcome } = attempt;
    const listing =
      outcome.outputs && (await manifests.read(blobStores.results(site), outcome.outputs).catch(ifMissing));
    if (outcome.outputs && !listing) throw staleInput(`the site no longer has what job ${earlier.id} wrote`);
    const made = listing?.entries ?? [];
    const logs = logEntries(earlier, attempt, nameOf(site));
    return [...made, ...logs.filter((log) => findPathConflict([...made, log]) === undefined)];
  }

  async #entriesOf(set: FileSet | undefined): Promise<ManifestEntry[]> {
    return set ? (await this.sources.manifests.read(this.blobStore, set)).entries : [];
  }

  async #shelve(inputs: Refreshed[]): Promise<FileSet | undefined> {
    const entries = inputs.map(({ entry }) => entry);
    const clash = findPathConflict(entries);
    if (clash !== undefined)
      throw staleInput(
        `an earlier job has put a file in the place of a directory, or the reverse, at ${JSON.stringify(clash)}`,
      );
    await this.#fileLimit.map(inputs, async ({ entry: { content }, from }) => {
      if (!content || !from) return;
      // An empty log is on no shelf.
      if (content.bytes === 0) await this.blobStore.put(EMPTY_LOG, []);
      else await this.blobStore.linkFrom(this.sources.blobStores.results(from), content);
    });
    return storeFileSet(this.blobStore, entries);
  }
}
