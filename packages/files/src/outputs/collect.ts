import { type BigIntStats, chmodSync, readlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { formatSize, microsecondsOf } from '@intertie/common';
import {
  type Cause,
  type FileSet,
  linkProblem,
  MalformedError,
  type ManifestEntry,
} from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import pLimit from 'p-limit';
import type { BlobStore } from '../blobs/blob-store.ts';
import { storeFileSet } from '../blobs/manifests.ts';
import { isUtf8Name, type WalkEntry } from '../io/walk.ts';
import { type FinishedTask, findChanges, OutputsRefusedError } from './changes.ts';

const FILES_AT_ONCE = 8;
const OWNER_READ_BIT = 0o400;

export interface CollectedOutputs {
  outputs?: FileSet;
  /** A problem fails a task that would otherwise have succeeded. */
  problem?: { cause: Cause; detail: string };
  /** If the task named no outputs, these are the paths that were skipped because no manifest can hold them (sockets, say). */
  skipped: string[];
}

interface Output {
  path: string;
  stats: BigIntStats;
  link?: string;
}

/** Adds a finished task's outputs to a blob store. No link is followed, so only the task's own files are read. */
export async function collectOutputs(task: FinishedTask, blobStore: BlobStore): Promise<CollectedOutputs> {
  try {
    return await collect(task, blobStore);
  } catch (error) {
    if (!(error instanceof OutputsRefusedError || error instanceof MalformedError)) throw error;
    const cause = error instanceof OutputsRefusedError ? error.reason : 'output-refused';
    return { problem: { cause, detail: error.message }, skipped: [] };
  }
}

async function collect(task: FinishedTask, blobStore: BlobStore): Promise<CollectedOutputs> {
  const { patterns, exact, before } = task;
  const { wanted, isLeftOut, missing } = await findChanges(task);
  const outputs: Output[] = [];
  const result: CollectedOutputs = { skipped: [] };
  const refuse = (path: string, why: string): void => {
    result.problem ??= { cause: 'output-refused', detail: `${JSON.stringify(path)} ${why}` };
  };
  for (const found of wanted) {
    const { path } = found;
    const output = asOutput(task, found);
    if (!output && patterns.length === 0) result.skipped.push(path);
    else if (!output)
      refuse(path, 'is a link that cannot travel, a special file, or has a name that is not UTF-8');
    else if (!exact && before.entryAt(path))
      refuse(path, "is an input that the task changed, and the job's own gateway is too old to take it back");
    else if (output.link !== undefined && (await isLeftOut(join(dirname(path), output.link, '.'))))
      refuse(path, `is a link to ${JSON.stringify(output.link)}, which no --out names`);
    else outputs.push(output);
  }
  if (missing !== undefined) {
    const detail = `no new or changed file matches ${JSON.stringify(missing)}`;
    result.problem ??= { cause: 'output-missing', detail };
  }
  return { ...result, outputs: await storeOutputs(task, outputs, blobStore) };
}

/** Returns undefined for what no manifest can hold. An absolute link into the task's directory becomes relative. */
function asOutput({ workDir, taskDir, exact }: FinishedTask, { path, stats }: WalkEntry): Output | undefined {
  if (stats?.isFile() || stats?.isDirectory()) return { path, stats };
  if (!exact || !stats?.isSymbolicLink()) return undefined;
  const target = readlinkSync(join(workDir, path));
  const link = `${target}/`.startsWith(`${taskDir}/`)
    ? relative(join(taskDir, dirname(path)), target) || '.'
    : target;
  return isUtf8Name(link) && !linkProblem(path, link) ? { path, stats, link } : undefined;
}

async function storeOutputs(
  { workDir, exact, maxBytes }: FinishedTask,
  outputs: Output[],
  blobStore: BlobStore,
): Promise<FileSet | undefined> {
  if (sumBy(outputs, ({ stats }) => (stats.isFile() ? Number(stats.size) : 0)) > maxBytes) {
    const detail = `its outputs hold more than the ${formatSize(maxBytes)} that the limit leaves`;
    throw new OutputsRefusedError('disk-limit', detail);
  }
  const store = async ({ path, stats, link }: Output): Promise<ManifestEntry> => {
    const mode = (Number(stats.mode) & 0o777) | OWNER_READ_BIT;
    // The blob store links to the file, so it must be readable and must not be setuid.
    if (stats.isFile() && mode !== (Number(stats.mode) & 0o7777)) chmodSync(join(workDir, path), mode);
    return {
      path,
      link,
      content: stats.isFile() ? await blobStore.importFile(join(workDir, path)) : undefined,
      executable: stats.isFile() && (mode & 0o100) !== 0,
      ...(exact && { mode: link === undefined ? mode : undefined, mtimeUs: microsecondsOf(stats.mtimeNs) }),
    };
  };
  return storeFileSet(blobStore, await pLimit(FILES_AT_ONCE).map(outputs, store));
}
