import { lstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Client, FileEntry, JobInfo } from '@intertie/api';
import { formatSize } from '@intertie/common';
import { isDirectory, parentsOf, withParents } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import pLimit from 'p-limit';
import { jobsWithTasks } from '../arguments/module-choice.ts';
import { Progress } from '../terminal/progress.ts';
import { BATCHES_AT_ONCE, splitBySize } from './batches.ts';
import { Destination } from './destination.ts';
import {
  type Conflict,
  DownloadPlan,
  type Planned,
  type PlannedFile,
  type Producer,
} from './download-plan.ts';
import { type Chunks, FILES_AT_ONCE } from './hash.ts';
import type { Replaced } from './replaced-files.ts';
import type { Remark } from './report.ts';

export interface DownloadOptions {
  to: string;
  perTask?: boolean;
  /** Whether to also fetch the files of failed tasks, which may be incomplete. */
  failed?: boolean;
  /** A failed task's file never replaces an existing one. */
  keepsExisting?: boolean;
}

export interface Downloaded {
  tasks: number;
  files: number;
  bytes: number;
  /** How many failed tasks have files that were not fetched. */
  passedOver: number;
  conflicts: Conflict[];
  /** Tasks whose files the site no longer has. */
  gone: Producer[];
  /** The user's own files that outputs replaced, and where each is kept. */
  replaced: Replaced[];
  remarks: Remark[];
}

export async function download(client: Client, job: JobInfo, options: DownloadOptions): Promise<Downloaded> {
  const plan = new DownloadPlan(options.perTask ?? false);
  let [tasks, passedOver] = [0, 0];
  const gone: Producer[] = [];
  const remarks: Remark[] = [];
  for (const part of jobsWithTasks(job)) {
    const module = job.modules && part.name;
    const after = job.modules?.find(({ name }) => name === module)?.after;
    for await (const page of client.outputs(part.id)) {
      for (const task of page) {
        const succeeded = task.state === 'succeeded';
        if (!succeeded && !options.failed) passedOver += Number(task.files.length > 0);
        else if (task.gone) gone.push({ module, index: task.index });
        else {
          const mayReplace = succeeded || !options.keepsExisting;
          const files = task.files.filter((file) => mayReplace || replacesNothing(options.to, file));
          if (files.length < task.files.length) passedOver++;
          plan.add({ ...task, files }, module, succeeded ? after : []);
          if (task.remark) remarks.push({ module, index: task.index, text: task.remark });
          tasks++;
        }
      }
    }
  }

  const { entries, conflicts } = plan;
  const destination = await Destination.open(options.to);
  const { files, bytes } = await write(client, job, entries, destination).finally(() => destination.close());
  return { tasks, files, bytes, passedOver, conflicts, gone, replaced: destination.replaced, remarks };
}

function replacesNothing(root: string, entry: FileEntry): boolean {
  const directories = (isDirectory(entry) ? withParents : parentsOf)(entry.path);
  const isInTheWay = (path: string): boolean =>
    statSync(join(root, path), { throwIfNoEntry: false })?.isDirectory() === false;
  if (directories.some(isInTheWay)) return false;
  return isDirectory(entry) || !lstatSync(join(root, entry.path), { throwIfNoEntry: false });
}

async function write(
  client: Client,
  job: JobInfo,
  entries: Planned[],
  destination: Destination,
): Promise<Pick<Downloaded, 'files' | 'bytes'>> {
  for (const entry of entries.filter(isDirectory)) await destination.makeDirectory(entry);
  const files = entries.filter((entry): entry is PlannedFile => entry.content !== undefined);
  const bytes = sumBy(files, ({ content }) => content.bytes);
  const progress = new Progress('fetching', bytes, formatSize);
  const wanted: PlannedFile[] = [];
  await pLimit(FILES_AT_ONCE).map(files, async (file) => {
    if (await destination.reuse(file)) progress.add(file.content.bytes);
    else wanted.push(file);
  });
  for (const { id, name } of jobsWithTasks(job)) {
    const own = wanted.filter(({ module }) => !job.modules || module === name);
    await fetchFiles(client, id, own, (file, chunks) => destination.save(file, progress.count(chunks)));
  }
  progress.clear();
  const links = entries.flatMap((entry) => (entry.link === undefined ? [] : { ...entry, link: entry.link }));
  for (const link of links) if (!(await destination.reuse(link))) await destination.link(link);
  return { files: files.length + links.length, bytes };
}

/** After a failure no new download starts, but those under way finish, so that no file is left half written. */
export async function fetchFiles<File extends Pick<PlannedFile, 'index' | 'content'>>(
  client: Client,
  id: string,
  files: File[],
  save: (file: File, chunks: Chunks) => Promise<void>,
): Promise<void> {
  let failure: unknown;
  const unlessFailed = async (step: () => Promise<void>): Promise<void> => {
    if (failure) return;
    await step().catch((error) => {
      failure ??= error;
    });
  };
  const { batches, large } = splitBySize(files, ({ content }) => content.bytes);
  await pLimit(BATCHES_AT_ONCE).map(batches, (batch) =>
    unlessFailed(async () => {
      const contents = await client.downloadSmall(
        id,
        batch.map(({ index, content }) => ({ index, hash: content.hash })),
      );
      for (const [at, file] of batch.entries()) await save(file, contents.slice(at, at + 1));
    }),
  );
  await pLimit(FILES_AT_ONCE).map(large, (file) =>
    unlessFailed(async () => save(file, await client.download(id, file.index, file.content.hash))),
  );
  if (failure) throw failure;
}
