// What the life cycle of an attempt adds for a traced task: its writable trees before it runs, and its trace after.
import { existsSync, statSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { deserialize, serialize } from 'node:v8';
import { microsecondsOf, replaceFile } from '@intertie/common';
import type { Launch } from '@intertie/core';
import {
  type AdmitCopies,
  type BlobStore,
  blobOf,
  type CollectedOutputs,
  type Differences,
  entriesOfTree,
  type Listing,
  listFiles,
  makeWritableCopies,
  OutputsRefusedError,
  storeDifferences,
  storeFileSet,
} from '@intertie/files';
import {
  codecs,
  LIMITS,
  MalformedError,
  type ManifestEntry,
  type Outcome,
  TRACE_OUTPUTS,
  type Trace,
} from '@intertie/protocol';
import { sumBy, uniqBy } from 'es-toolkit';
import pLimit from 'p-limit';
import type { PlannedCopyStep } from '../runtime/mounts/copy-steps.ts';
import type { AttemptDir, AttemptFile } from '../spool/attempt-dir.ts';
import type { GivenTree } from '../tracing/given-files.ts';
import { readTrace } from '../tracing/read-trace.ts';

const NO_DIFFERENCES: Differences = { written: [], removed: [], sideEffects: [] };

/** The entries of a task's trees are held in memory, and a guest may mount one large tree hundreds of times. */
const MAX_GIVEN = { entries: 2 * LIMITS.filesPerTree, manifestBytes: 2 * LIMITS.manifestBytes };
const TOO_MANY = 'the mounts of a traced task have too many files in all';
const TASKS_AT_ONCE = 2;
const turns = { prepare: pLimit(TASKS_AT_ONCE), collect: pLimit(TASKS_AT_ONCE) };

/** Runs `use` on the task's mounts with their entries. An image is left out, since it is large and never writable. */
export function withGivenTrees<T>(
  step: keyof typeof turns,
  { mounts = [] }: Launch,
  blobStore: BlobStore,
  use: (trees: GivenTree[]) => Promise<T>,
): Promise<T> {
  return turns[step](async () => {
    const given = mounts.filter(({ path }) => path !== '/');
    if (sumBy(given, ({ tree }) => tree.manifest.bytes) > MAX_GIVEN.manifestBytes) throw new Error(TOO_MANY);
    const trees: GivenTree[] = [];
    for (const { path, tree } of given) {
      trees.push({ path, entries: await entriesOfTree(blobStore, tree) });
      if (sumBy(trees, ({ entries }) => entries.length) > MAX_GIVEN.entries) throw new Error(TOO_MANY);
    }
    return use(trees);
  });
}

/** Makes the task's own copies of its writable trees, and records how they stand. */
export async function placeWritableTrees(
  dir: AttemptDir,
  planned: PlannedCopyStep[],
  trees: GivenTree[],
  { blobStore, admit }: { blobStore: BlobStore; admit: AdmitCopies },
): Promise<void> {
  const steps = planned.map((step) =>
    step.kind === 'tree'
      ? { ...step, entries: trees.find(({ path }) => path === step.mountPath)?.entries ?? [] }
      : step,
  );
  const listing = await makeWritableCopies(dir.path('work/files'), steps, blobStore, admit);
  await writeFile(dir.path('files-before'), serialize(listing));
}

interface EndedCopy {
  dir: AttemptDir;
  ending: Outcome;
  trees: GivenTree[];
  maxBytes: number;
}

/** Stores the trace of a task that ended in any way, and the files of one that succeeded. It is safe to repeat. */
export async function collectTrace(copy: EndedCopy, blobStore: BlobStore): Promise<CollectedOutputs> {
  const { dir, ending, trees } = copy;
  const calls = await readTrace(dir, trees);
  const endedByItself =
    ending.exitCode !== undefined && (ending.exitCode !== 0 || ending.cause === 'completed');
  const times = { startedUs: timeOf(dir, 'claim'), endedUs: timeOf(dir, dir.has('exit') ? 'exit' : 'claim') };
  const trace = { ...NO_DIFFERENCES, ...calls, ...times, incomplete: calls.incomplete || !endedByItself };
  try {
    const isUsable = ending.cause === 'completed' && !trace.incomplete;
    const differences = isUsable ? await differencesOf(copy, blobStore) : NO_DIFFERENCES;
    const sideEffects = [...differences.sideEffects, ...calls.sideEffects].slice(
      0,
      LIMITS.sideEffectsPerTrace,
    );
    return { outputs: await storeTrace({ ...trace, ...differences, sideEffects }, blobStore), skipped: [] };
  } catch (error) {
    if (!(error instanceof OutputsRefusedError || error instanceof MalformedError)) throw error;
    const cause = error instanceof OutputsRefusedError ? error.reason : 'output-refused';
    const outputs = await storeTrace({ ...trace, incomplete: true }, blobStore);
    return { outputs, problem: { cause, detail: error.message }, skipped: [] };
  }
}

/** The files are listed only once, because to list and to store them changes some of their modes. */
async function differencesOf({ dir, maxBytes }: EndedCopy, blobStore: BlobStore): Promise<Differences> {
  const [root, afterPath] = [dir.path('work/files'), dir.path('files-after')];
  if (!existsSync(afterPath)) {
    await writeFile(afterPath, '');
    await replaceFile(afterPath, serialize(await listFiles(root)));
  }
  const [before, after] = [await readListing(dir, 'files-before'), await readListing(dir, 'files-after')];
  return storeDifferences({ root, before, after, maxBytes }, blobStore);
}

async function readListing(dir: AttemptDir, name: AttemptFile): Promise<Listing> {
  const bytes = await readFile(dir.path(name));
  if (bytes.length === 0)
    throw new OutputsRefusedError('vanished', 'the site restarted while it listed the files');
  return deserialize(bytes);
}

async function storeTrace(trace: Trace, blobStore: BlobStore): Promise<CollectedOutputs['outputs']> {
  const encoded = codecs.trace.encode(trace);
  const content = blobOf(encoded);
  await blobStore.put(content, [encoded]);
  const files = trace.written.flatMap(({ content, hardLink }): ManifestEntry[] =>
    content && hardLink === undefined
      ? [{ path: `${TRACE_OUTPUTS.filesDir}/${content.hash}`, content, executable: false }]
      : [],
  );
  return storeFileSet(blobStore, [
    { path: TRACE_OUTPUTS.trace, content, executable: false },
    ...uniqBy(files, ({ path }) => path),
  ]);
}

/** The wrapper writes these files on the task's machine, so the clock that dates the task's files dates them too. */
function timeOf(dir: AttemptDir, name: AttemptFile): number {
  return microsecondsOf(statSync(dir.path(name), { bigint: true, throwIfNoEntry: false })?.mtimeNs ?? 0n);
}
