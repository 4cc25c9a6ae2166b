import { ApiError, type Page, type TaskOutputs } from '@intertie/api';
import { ifMissing } from '@intertie/common';
import { decidingAttempt, type PastAttempt } from '@intertie/core';
import type { ParsedManifest } from '@intertie/files';
import { findPathConflict, type ManifestEntry } from '@intertie/protocol';
import type { Services } from '../../http/services.ts';
import type { StoredJob, StoredTask } from '../../store/job-reader.ts';
import { EMPTY_LOG, logEntries } from './log-files.ts';
import { lacksAny } from './missing-results.ts';
import { type Content, contentOf, refuseLostFile } from './result-files.ts';

/** A page of outputs ends with the task that takes it past this many files. */
const PAGE_FILES = 20_000;

/** The output or the log with this hash, if the task has ended with one. */
export async function outputOf(
  services: Services,
  task: StoredTask | undefined,
  hash: string,
): Promise<{ bytes: number; content: Content }> {
  if (hash === EMPTY_LOG.hash) return { bytes: 0, content: [] };
  const attempt = task?.kind === 'closed' ? decidingAttempt(task.task) : undefined;
  const log = [attempt?.outcome.stdout, attempt?.outcome.stderr].find((each) => each?.hash === hash);
  const blob = log ?? (await listingOf(services, attempt))?.blobs.get(hash);
  if (!attempt || !blob) throw new ApiError(404, 'The task has no such output.');
  return { bytes: blob.bytes, content: await contentOf(services.blobStores.results(attempt.site), blob) };
}

export async function outputsPage(
  services: Services,
  job: StoredJob,
  { from, limit }: { from: number; limit: number },
): Promise<Page<TaskOutputs>> {
  const items: TaskOutputs[] = [];
  let [next, files] = [from, 0];
  for (const stored of await services.reader.tasks(job, from, Math.min(limit, job.progress.touched - from))) {
    if (files > PAGE_FILES) break;
    next++;
    if (stored.kind !== 'closed') continue;
    const attempt = decidingAttempt(stored.task);
    const entries = await filesOf(services, job, attempt);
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

/** What the attempt made, and the logs that its job asks for as files. Undefined if the site no longer has them. */
async function filesOf(
  { blobStores, manifests, engine }: Services,
  { record }: StoredJob,
  attempt: PastAttempt | undefined,
): Promise<ManifestEntry[] | undefined> {
  if (!attempt) return [];
  const { site, outcome } = attempt;
  const made = outcome.outputs
    ? (await manifests.read(blobStores.results(site), outcome.outputs).catch(ifMissing))?.entries
    : [];
  if (!made) return undefined;
  const logs = logEntries(record, attempt, engine.gateway.members.nameOf(site)).filter(
    (log) => findPathConflict([...made, log]) === undefined,
  );
  const contents = logs.flatMap(({ content }) => content ?? []);
  return (await lacksAny(blobStores, attempt, contents)) ? undefined : [...made, ...logs];
}

async function listingOf(
  { blobStores, manifests }: Services,
  attempt: PastAttempt | undefined,
): Promise<ParsedManifest | undefined> {
  const outputs = attempt?.outcome.outputs;
  if (!outputs) return undefined;
  return (
    (await manifests.read(blobStores.results(attempt.site), outputs).catch(ifMissing)) ?? refuseLostFile()
  );
}
