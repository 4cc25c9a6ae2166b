import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { BULK, type Page, type TaskOutputs } from '@intertie/api';
import { UserError } from '@intertie/common';
import type { JobRecord, PastAttempt } from '@intertie/core';
import type { BlobStores } from '@intertie/files';
import type { ManifestEntry } from '@intertie/protocol';
import { finalAttemptOf, type JobReader, type PageRange, type StoredTask } from '../../store/job-reader.ts';
import type { Caller } from '../../users/caller.ts';
import { RequestError } from '../../util/request-error.ts';
import { findPlainJob, findTask, type TaskRef } from '../lookup.ts';
import { EMPTY_LOG } from './log-files.ts';
import { isAnyMissing } from './missing-files.ts';
import type { Content, ResultFiles } from './result-files.ts';

/** A page of outputs ends with the task that takes it past this many files. */
const PAGE_FILES = 20_000;

interface Download {
  bytes: number;
  content: Content;
}

/** Lists and serves the files of ended tasks, for `intertie fetch`. */
export class JobOutputs {
  constructor(
    private readonly reader: JobReader,
    private readonly results: ResultFiles,
    private readonly blobStores: BlobStores,
  ) {}

  async list(caller: Caller, id: string, { from, limit }: PageRange): Promise<Page<TaskOutputs>> {
    const job = await findPlainJob(this.reader, caller, id);
    const items: TaskOutputs[] = [];
    let [next, files] = [from, 0];
    for (const stored of await this.reader.tasks(job, from, Math.min(limit, job.progress.touched - from))) {
      if (files > PAGE_FILES) break;
      next++;
      if (stored.kind !== 'closed') continue;
      const attempt = finalAttemptOf(stored);
      const entries = attempt ? await this.#filesOf(job.record, attempt) : [];
      items.push({
        index: stored.index,
        state: stored.task.state,
        files: entries ?? [],
        remark: (stored.task.state === 'succeeded' && attempt?.outcome.detail) || undefined,
        gone: entries ? undefined : true,
      });
      files += entries?.length ?? 0;
    }
    return { items, next: next < job.progress.touched ? next : null };
  }

  async download(caller: Caller, ref: TaskRef & { hash: string }): Promise<Download> {
    return this.#open((await findTask(this.reader, caller, ref)).task, ref.hash);
  }

  /** Returns the content of each file as base64. */
  async downloadSmall(
    caller: Caller,
    id: string,
    files: { index: number; hash: string }[],
  ): Promise<string[]> {
    const job = await findPlainJob(this.reader, caller, id);
    const tasks = new Map<number, StoredTask | undefined>();
    const contents: string[] = [];
    for (const { index, hash } of files) {
      if (!tasks.has(index)) tasks.set(index, await this.reader.task(job, index));
      const { bytes, content } = await this.#open(tasks.get(index), hash);
      if (bytes > BULK.fileBytes)
        throw new UserError(`The output ${hash} is not small. Download it by itself.`);
      contents.push((await buffer(Readable.from(content))).toString('base64'));
    }
    return contents;
  }

  async #open(task: StoredTask | undefined, hash: string): Promise<Download> {
    if (hash === EMPTY_LOG.hash) return { bytes: 0, content: [] };
    const attempt = task && finalAttemptOf(task);
    const blob = attempt && (await this.results.find(attempt, hash));
    if (!attempt || !blob) throw new RequestError('not-found', 'The task has no such output.');
    return { bytes: blob.bytes, content: await this.results.read(attempt, blob) };
  }

  /** Returns undefined if the site no longer has the files. */
  async #filesOf(job: JobRecord, attempt: PastAttempt): Promise<ManifestEntry[] | undefined> {
    const files = await this.results.list(job, attempt);
    if (!files) return undefined;
    const logs = files.logs.flatMap(({ content }) => content ?? []);
    return (await isAnyMissing(this.blobStores, attempt, logs))
      ? undefined
      : [...files.outputs, ...files.logs];
  }
}
