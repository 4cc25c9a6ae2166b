// After a restore from a backup without files, records refer to inputs and results that are not in the spool.
// The files of one set are all present or all missing, so it is enough to look for the set's manifest.
import { type Feed, type PastAttempt, resultsOf, sharedSetsOf, type TaskInputs } from '@intertie/core';
import type { BlobStores } from '@intertie/files';
import type { Blob, Work } from '@intertie/protocol';
import { type JobReader, type StoredTask, successfulAttemptOf } from '../../store/job-reader.ts';

export async function hasMissingInputs(
  blobStores: BlobStores,
  work: Work,
  own: TaskInputs[] = [],
): Promise<boolean> {
  const sets = [...sharedSetsOf(work), ...own.flatMap(({ inputs }) => inputs ?? [])];
  const manifests = sets.map(({ manifest }) => manifest);
  return (await blobStores.inputs({ kind: 'user', name: work.owner }).missing(manifests)).length > 0;
}

export async function hasMissingResults(blobStores: BlobStores, task: StoredTask): Promise<boolean> {
  const attempt = successfulAttemptOf(task);
  if (!attempt) return false;
  const { sets, blobs } = resultsOf(attempt.outcome);
  return isAnyMissing(blobStores, attempt, [...sets.map(({ manifest }) => manifest), ...blobs]);
}

/** Whether any output that a module takes from earlier modules is missing. */
export async function takesMissingOutputs(
  reader: JobReader,
  blobStores: BlobStores,
  takes: Feed[] = [],
): Promise<boolean> {
  for (const id of takes.flatMap(({ jobs }) => jobs)) {
    const source = await reader.job(id);
    if (!source) continue;
    for await (const page of reader.touchedTasks(source)) {
      for (const attempt of page.map(successfulAttemptOf)) {
        const outputs = attempt?.outcome.outputs;
        if (outputs && (await isAnyMissing(blobStores, attempt, [outputs.manifest]))) return true;
      }
    }
  }
  return false;
}

/** An empty file needs no copy in the blob store, so it is never missing. */
export async function isAnyMissing(
  blobStores: BlobStores,
  { site }: PastAttempt,
  blobs: Blob[],
): Promise<boolean> {
  return (await blobStores.results(site).missing(blobs.filter(({ bytes }) => bytes > 0))).length > 0;
}
