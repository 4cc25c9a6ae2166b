import {
  type JobId,
  type JobRecord,
  type PastAttempt,
  type Progress,
  resultsOf,
  type Write,
} from '@intertie/core';
import type { BlobStores } from '@intertie/files';
import pLimit from 'p-limit';
import type { Store } from '../store/store.ts';

const CONCURRENT_TASKS = 16;
const PAGE_ROWS = 1_000;

/** After a restore without files, corrects the quota use of each job and user to the results that are in the spool. */
export async function* recountResults(store: Store, blobStores: BlobStores): AsyncGenerator<Write> {
  const bytesByJob = await keptBytesByJob(store, blobStores);
  const bytesByUser = new Map<string, number>();
  const recounted = ({ id, work: { owner } }: JobRecord, progress: Progress): Progress => {
    const resultBytes = bytesByJob.get(id);
    if (resultBytes) bytesByUser.set(owner, (bytesByUser.get(owner) ?? 0) + resultBytes);
    return { ...progress, resultBytes };
  };
  for await (const page of store.pages('closedJob', { limit: PAGE_ROWS }))
    for (const [key, { record, progress }] of page)
      yield { table: 'closedJob', key, value: { record, progress: recounted(record, progress) } };
  const records = new Map(await store.range('openJob'));
  for (const [key, progress] of await store.range('openProgress')) {
    const record = records.get(key);
    if (record) yield { table: 'openProgress', key, value: recounted(record, progress) };
  }
  for (const [key] of await store.range('resultTotal')) yield { table: 'resultTotal', key };
  for (const [key, bytes] of bytesByUser) yield { table: 'resultTotal', key, value: { bytes } };
}

async function keptBytesByJob(store: Store, blobStores: BlobStores): Promise<Map<JobId, number>> {
  const byJob = new Map<JobId, number>();
  for await (const page of store.pages('closedTask', { limit: PAGE_ROWS })) {
    await pLimit(CONCURRENT_TASKS).map(page, async ([, { job, history }]) => {
      for (const attempt of history) {
        const bytes = await keptBytesOf(attempt, blobStores);
        if (bytes > 0) byJob.set(job, (byJob.get(job) ?? 0) + bytes);
      }
    });
  }
  return byJob;
}

async function keptBytesOf({ site, outcome }: PastAttempt, blobStores: BlobStores): Promise<number> {
  const { sets, blobs } = resultsOf(outcome);
  let bytes = 0;
  for (const part of [...sets, ...blobs])
    if (await blobStores.results(site).has('manifest' in part ? part.manifest : part)) bytes += part.bytes;
  return bytes;
}
