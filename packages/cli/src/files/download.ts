import { createHash } from 'node:crypto';
import { closeSync, existsSync, lstatSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { lstat, mkdir, realpath, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import {
  type Client,
  type FileEntry,
  formatSize,
  type JobInfo,
  type TaskOutputs,
  UserError,
} from '@intertie/api';
import type { Blob } from '@intertie/protocol';
import pLimit from 'p-limit';
import { partsOf } from '../job/parts.ts';
import { counted, note } from '../terminal/print.ts';
import { Progress } from '../terminal/progress.ts';
import { BATCHES_AT_ONCE, bySize } from './batches.ts';
import { type Conflict, DownloadPlan, type Planned } from './download-plan.ts';
import { isInside } from './gather.ts';
import type { GoneTask } from './gone-tasks.ts';
import { chunksOf, FILES_AT_ONCE, hashOf } from './hash.ts';

type PlannedFile = Planned & { content: Blob };
type Chunks = AsyncIterable<Uint8Array> | Uint8Array[];

export interface DownloadOptions {
  to: string;
  perTask?: boolean;
  /** Also what failed tasks left, which may be incomplete. */
  failed?: boolean;
  /** A failed task's file then replaces none that is there. */
  careful?: boolean;
}

export interface Downloaded {
  tasks: number;
  files: number;
  bytes: number;
  /** Tasks that did not succeed, and whose files were left where they are. */
  passedOver: number;
  conflicts: Conflict[];
  /** Tasks whose files the site no longer has. */
  gone: GoneTask[];
}

export async function download(client: Client, job: JobInfo, options: DownloadOptions): Promise<Downloaded> {
  const plan = new DownloadPlan(options.perTask ?? false);
  let [tasks, passedOver] = [0, 0];
  const gone: GoneTask[] = [];
  for await (const { module, page } of outputsOf(client, job)) {
    for (const task of page) {
      if (task.state === 'succeeded' || options.failed) {
        if (task.gone) {
          gone.push({ module, index: task.index });
          continue;
        }
        const mayWrite = ({ path, content }: FileEntry): boolean =>
          task.state === 'succeeded' || !options.careful || !content || !existsSync(join(options.to, path));
        const files = task.files.filter(mayWrite);
        if (files.length < task.files.length) passedOver++;
        plan.add({ ...task, files }, module);
        tasks++;
      } else if (task.files.length > 0) passedOver++;
    }
  }

  const { entries, conflicts } = plan;
  await mkdir(options.to, { recursive: true });
  const root = await realpath(options.to);
  for (const { path, content } of entries) if (!content) await makeDirectory(root, path);

  const files = entries.filter((entry): entry is PlannedFile => entry.content !== undefined);
  const bytes = files.reduce((sum, { content }) => sum + content.bytes, 0);
  const progress = new Progress('fetching', bytes, formatSize);
  const wanted: PlannedFile[] = [];
  await pLimit(FILES_AT_ONCE).map(files, async (file) => {
    if (await isThere(join(root, file.path), file)) progress.add(file.content.bytes);
    else wanted.push(file);
  });
  for (const { id, name } of partsOf(job)) {
    const own = wanted.filter(({ module }) => !job.modules || module === name);
    await fetchFiles(client, id, own, (file, chunks) =>
      save(join(root, file.path), file, progress.through(chunks)),
    );
  }
  progress.clear();
  return { tasks, files: files.length, bytes, passedOver, conflicts, gone };
}

/** After a failure the files in hand are seen through, so that none is left half written. */
async function fetchFiles(
  client: Client,
  id: string,
  files: PlannedFile[],
  keep: (file: PlannedFile, chunks: Chunks) => Promise<void>,
): Promise<void> {
  let failure: unknown;
  const unlessFailed = async (step: () => Promise<void>): Promise<void> => {
    if (failure) return;
    await step().catch((error) => {
      failure ??= error;
    });
  };
  const { batches, large } = bySize(files, ({ content }) => content.bytes);
  await pLimit(BATCHES_AT_ONCE).map(batches, (batch) =>
    unlessFailed(async () => {
      const contents = await client.downloadSmall(
        id,
        batch.map(({ index, content }) => ({ index, hash: content.hash })),
      );
      for (const [at, file] of batch.entries()) await keep(file, contents.slice(at, at + 1));
    }),
  );
  await pLimit(FILES_AT_ONCE).map(large, (file) =>
    unlessFailed(async () => keep(file, await client.download(id, file.index, file.content.hash))),
  );
  if (failure) throw failure;
}

export function reportConflicts(id: string, [first, ...others]: Conflict[]): void {
  if (!first) return;
  const more = others.length > 0 ? `, and tasks differ on ${counted(others.length, 'more path')}` : '';
  const { tasks, modules } = first;
  const makers = tasks.map((index, at) => (modules ? `${index} of ${modules[at]}` : index));
  const what = `Tasks ${makers.join(' and ')} wrote different files as ${JSON.stringify(first.path)}${more}`;
  note(`${what}. Those were not fetched. Get every task's copy with: intertie fetch ${id} --per-task`);
}

async function* outputsOf(
  client: Client,
  job: JobInfo,
): AsyncGenerator<{ module?: string; page: TaskOutputs[] }> {
  for (const { id, name } of partsOf(job)) {
    for await (const page of client.outputs(id)) yield { module: job.modules && name, page };
  }
}

async function makeDirectory(root: string, path: string): Promise<void> {
  const target = join(root, path);
  if (!(await lstat(target).catch(() => undefined))) await mkdir(target, { recursive: true });
  const real = await realpath(target).catch(() => undefined);
  if (real === undefined || !isInside(root, real)) {
    throw new UserError(
      `${target} is a link that leads out of ${root}, and nothing is written through it. Choose another --to.`,
    );
  }
  if (!(await stat(real)).isDirectory())
    throw new UserError(
      `${target} is a file, and the outputs need a directory there. Move it, or choose another --to.`,
    );
}

async function isThere(path: string, { content, executable }: PlannedFile): Promise<boolean> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory())
    throw new UserError(
      `${path} is a directory, and an output has that name. Move it, or choose another --to.`,
    );
  if (!stats?.isFile() || stats.size !== content.bytes || ((stats.mode & 0o100) !== 0) !== executable)
    return false;
  return (await hashOf(chunksOf(path))).hash === content.hash;
}

/** The file stands under its name only once it is whole and checked. A link there is replaced, not followed. */
async function save(
  path: string,
  { content, executable }: PlannedFile,
  chunks: AsyncIterable<Uint8Array>,
): Promise<void> {
  // Named after its target, so that the next fetch clears what an interrupted one left.
  const partial = join(
    dirname(path),
    `.intertie-${createHash('sha256').update(path).digest('hex').slice(0, 16)}`,
  );
  if (lstatSync(partial, { throwIfNoEntry: false })) rmSync(partial);
  const file = openSync(partial, 'wx', executable ? 0o777 : 0o666);
  async function* written(): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      writeFileSync(file, chunk);
      yield chunk;
    }
  }
  try {
    const { hash } = await hashOf(written()).finally(() => closeSync(file));
    if (hash !== content.hash)
      throw new UserError(`${path} arrived damaged, and was not written. Fetch again.`);
    renameSync(partial, path);
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  }
}
