import { ifMissing } from '@intertie/common';
import type { JobRecord, PastAttempt } from '@intertie/core';
import { type BlobStores, type ManifestCache, readChunks } from '@intertie/files';
import { type Blob, findPathConflict, type ManifestEntry } from '@intertie/protocol';
import { RequestError } from '../../util/request-error.ts';
import type { SiteNames } from '../describe/job.ts';
import { logEntries } from './log-files.ts';

export type Content = AsyncIterable<Uint8Array> | Uint8Array[];

/** Reads the outputs and logs that ended attempts have left in the spool. */
export class ResultFiles {
  constructor(
    private readonly blobStores: BlobStores,
    private readonly manifests: ManifestCache,
    private readonly names: SiteNames,
  ) {}

  /** Lists an attempt's outputs, and the logs that its job wants as files. Returns undefined if the manifest is gone. */
  async list(
    job: JobRecord,
    attempt: PastAttempt,
  ): Promise<Record<'outputs' | 'logs', ManifestEntry[]> | undefined> {
    const { site, outcome } = attempt;
    const outputs = outcome.outputs
      ? (await this.manifests.read(this.blobStores.results(site), outcome.outputs).catch(ifMissing))?.entries
      : [];
    if (!outputs) return undefined;
    const logs = logEntries(job, attempt, this.names.nameOf(site));
    return { outputs, logs: logs.filter((log) => findPathConflict([...outputs, log]) === undefined) };
  }

  /** Finds the attempt's log or output with this hash. */
  async find({ site, outcome }: PastAttempt, hash: string): Promise<Blob | undefined> {
    const log = [outcome.stdout, outcome.stderr].find((each) => each?.hash === hash);
    if (log || !outcome.outputs) return log;
    const manifest = await this.manifests
      .read(this.blobStores.results(site), outcome.outputs)
      .catch(ifMissing);
    return (manifest ?? refuseLostFile()).blobs.get(hash);
  }

  async read({ site }: PastAttempt, blob: Blob, offset = 0): Promise<Content> {
    const blobStore = this.blobStores.results(site);
    return (await blobStore.has(blob)) ? readChunks(blobStore.pathOf(blob.hash), offset) : refuseLostFile();
  }
}

function refuseLostFile(): never {
  throw new RequestError(
    'gone',
    "The site no longer has this task's files, as after a restore from a backup without them. Rerun the job.",
  );
}
