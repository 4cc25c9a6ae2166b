// A restore from a backup without files leaves records that name results which are not there.
import { decidingAttempt, type JobRecord, type PastAttempt, resultsOf } from '@intertie/core';
import type { BlobStores } from '@intertie/files';
import type { Blob } from '@intertie/protocol';
import type { JobReader, StoredTask } from '../../store/job-reader.ts';

const PAGE_TASKS = 1_000;

/** A set's files are all there or all gone, so only its manifest is looked for. */
export async function hasGoneResults(blobStores: BlobStores, task: StoredTask): Promise<boolean> {
  const attempt = successOf(task);
  if (!attempt) return false;
  const { sets, blobs } = resultsOf(attempt.outcome);
  return lacksAny(blobStores, attempt, [...sets.map(({ manifest }) => manifest), ...blobs]);
}

/** Whether a module has yet to be fed outputs that are gone. */
export async function takesGoneOutputs(
  { reader, blobStores }: { reader: JobReader; blobStores: BlobStores },
  { takes = [] }: Pick<JobRecord, 'takes'>,
): Promise<boolean> {
  for (const id of takes.flatMap(({ jobs }) => jobs)) {
    const source = await reader.job(id);
    for (let from = 0; source && from < source.progress.touched; from += PAGE_TASKS) {
      for (const attempt of (await reader.tasks(source, from, PAGE_TASKS)).map(successOf)) {
        const outputs = attempt?.outcome.outputs;
        if (outputs && (await lacksAny(blobStores, attempt, [outputs.manifest]))) return true;
      }
    }
  }
  return false;
}

/** An empty file needs no copy on the shelf. */
export async function lacksAny(
  blobStores: BlobStores,
  { site }: PastAttempt,
  blobs: Blob[],
): Promise<boolean> {
  return (await blobStores.results(site).missing(blobs.filter(({ bytes }) => bytes > 0))).length > 0;
}

function successOf(stored: StoredTask): PastAttempt | undefined {
  return stored.kind === 'closed' && stored.task.state === 'succeeded'
    ? decidingAttempt(stored.task)
    : undefined;
}
