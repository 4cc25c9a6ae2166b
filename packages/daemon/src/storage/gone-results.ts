// A restore from a backup without files leaves records that name results which are not there.
import { decidingAttempt, type JobRecord, type PastAttempt, resultsOf } from '@intertie/core';
import type { Blob } from '@intertie/protocol';
import type { Shelves } from '../staging/shelves.ts';
import type { JobReader, StoredTask } from '../store/job-reader.ts';

const PAGE_TASKS = 1_000;

/** A set's files are all there or all gone, so only its manifest is looked for. */
export async function hasGoneResults(shelves: Shelves, task: StoredTask): Promise<boolean> {
  const attempt = successOf(task);
  if (!attempt) return false;
  const { sets, blobs } = resultsOf(attempt.outcome);
  return lacksAny(shelves, attempt, [...sets.map(({ manifest }) => manifest), ...blobs]);
}

/** Whether a module has yet to be fed outputs that are gone. */
export async function takesGoneOutputs(
  { reader, shelves }: { reader: JobReader; shelves: Shelves },
  { takes = [] }: Pick<JobRecord, 'takes'>,
): Promise<boolean> {
  for (const id of takes.flatMap(({ jobs }) => jobs)) {
    const source = await reader.job(id);
    for (let from = 0; source && from < source.progress.touched; from += PAGE_TASKS) {
      for (const attempt of (await reader.tasks(source, from, PAGE_TASKS)).map(successOf)) {
        const outputs = attempt?.outcome.outputs;
        if (outputs && (await lacksAny(shelves, attempt, [outputs.manifest]))) return true;
      }
    }
  }
  return false;
}

/** An empty file needs no copy on the shelf. */
export async function lacksAny(shelves: Shelves, { site }: PastAttempt, blobs: Blob[]): Promise<boolean> {
  return (await shelves.results(site).lacking(blobs.filter(({ bytes }) => bytes > 0))).length > 0;
}

function successOf(stored: StoredTask): PastAttempt | undefined {
  return stored.kind === 'closed' && stored.task.state === 'succeeded'
    ? decidingAttempt(stored.task)
    : undefined;
}
