import type { FileSet, SiteId } from '@intertie/protocol';
import type { AttemptTable } from '../attempts/attempt-table.ts';
import { includesSet, type PrefetchRequests, servesJob } from '../attempts/prefetch-requests.ts';
import type { Context } from '../context/context.ts';
import type { TransferForecast } from '../jobs/decision.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import { expectedEndMs } from '../local-scheduling/request.ts';
import type { PeerDelays } from '../prediction/peer-delays.ts';
import { namedSetsOf, type SharedSet } from '../sites/peer-caches.ts';
import type { PeerTable } from '../sites/peer-table.ts';

/** No task is offered to a host that would hold CPUs for this long while it fetches the job's shared sets. */
const LONG_TRANSFER_MS = 5_000;
/** The size of a typical entry of a manifest, which gives a set's count of files without reading it. */
const MANIFEST_BYTES_PER_FILE = 100;
/** A site that was sent less than this share of a set's size, in all, is not asked whether it has the set. */
const LEAST_SHARE_TO_CHECK = 0.1;

/**
 * Where a job's shared sets stand at a peer. `ready`: it has them, or can fetch them in a moment. `unchecked`: it must
 * be asked. `missing`: they would take long to send. `under-way`: it is fetching them.
 */
export type SharedState = 'ready' | 'unchecked' | 'missing' | 'under-way';

export interface SharedTransfer extends TransferForecast {
  state: SharedState;
}

export const NO_TRANSFER: SharedTransfer = { state: 'ready', bytes: 0, totalBytes: 0, ms: 0 };

export function isLong(transfer: TransferForecast | undefined): boolean {
  return transfer !== undefined && transfer.ms >= LONG_TRANSFER_MS;
}

/** Works out how many bytes would cross for a job to run at a peer, and how long that would take. */
export class TransferModel {
  constructor(
    private readonly context: Context,
    private readonly peers: PeerTable,
    private readonly attempts: AttemptTable,
    private readonly prefetches: PrefetchRequests,
    private readonly delays: PeerDelays,
  ) {}

  /** With `assumeEvicted`, every set that the site has not confirmed lately counts as missing. */
  shared(job: OpenJob, site: SiteId, assumeEvicted = false): SharedTransfer {
    if (job.inputBytes === 0) return NO_TRANSFER;
    const senders = this.#sendersFor(job, site);
    const total = { bytes: 0, totalBytes: 0, ms: 0 };
    let [doubtfulMs, underWayMs] = [0, 0];
    for (const shared of namedSetsOf(job.record.work)) {
      const { set } = shared;
      const isConfirmed = this.peers.caches.isConfirmed(site, set);
      const bytes = assumeEvicted && !isConfirmed ? set.bytes : this.#missingBytes(job, site, shared);
      const ms = this.#transferMs(site, set, bytes);
      total.bytes += bytes;
      total.totalBytes += set.bytes;
      total.ms += ms;
      if (senders.some((sender) => includesSet(sender.job, set))) underWayMs += ms;
      if (!isConfirmed && (bytes < set.bytes || this.#mayHoldPart(job, site, set)))
        doubtfulMs += this.#transferMs(site, set, set.bytes);
    }

    if (underWayMs >= LONG_TRANSFER_MS) {
      const { nowMs } = this.context;
      const sinceMs = Math.min(...senders.map((sender) => sender.sinceMs));
      const leftMs = expectedEndMs(sinceMs, underWayMs, undefined, nowMs) - nowMs;
      return { ...total, state: 'under-way', ms: total.ms - underWayMs + leftMs };
    }
    if (doubtfulMs >= LONG_TRANSFER_MS && this.mayCheck(job, site)) return { ...total, state: 'unchecked' };
    return { ...total, state: isLong(total) ? 'missing' : 'ready' };
  }

  /** Adds the inputs of one task. Undefined if the task needs no files at all. */
  ofTask(site: SiteId, shared: TransferForecast, own: FileSet | undefined): TransferForecast | undefined {
    const ownBytes = own?.bytes ?? 0;
    if (shared.totalBytes + ownBytes === 0) return undefined;
    const ms = Math.round(shared.ms + (own ? this.#transferMs(site, own, ownBytes) : 0));
    return { bytes: shared.bytes + ownBytes, totalBytes: shared.totalBytes + ownBytes, ms };
  }

  /**
   * If this is false, the files go with a task. That names the cause of a failure, and it keeps the files at a site
   * that would otherwise evict them before each task came.
   */
  mayPrefetch(job: OpenJob, site: SiteId): boolean {
    return this.mayCheck(job, site) && !this.prefetches.pastOf(job, site).downloaded;
  }

  protected mayCheck(job: OpenJob, site: SiteId): boolean {
    const features = this.peers.get(site).profile?.features;
    return features?.includes('prefetch') === true && !this.prefetches.pastOf(job, site).failed;
  }

  #missingBytes(job: OpenJob, site: SiteId, shared: SharedSet): number {
    const { caches } = this.peers;
    const known = caches.missingBytes(site, shared.set);
    if (known !== undefined) return known;
    const mayGuess = this.mayCheck(job, site) && !this.prefetches.pastOf(job, site).answered;
    return mayGuess ? caches.missingBytesOfNewVersion(site, shared) : shared.set.bytes;
  }

  /** Sets share files, so any that we have sent may have brought a part of this one. A job asks about that once. */
  #mayHoldPart(job: OpenJob, site: SiteId, { bytes }: FileSet): boolean {
    if (this.prefetches.pastOf(job, site).answered) return false;
    return this.peers.caches.knownBytes(site) >= LEAST_SHARE_TO_CHECK * bytes;
  }

  #transferMs(site: SiteId, set: FileSet, missingBytes: number): number {
    if (missingBytes === 0) return 0;
    const files = (set.manifest.bytes / MANIFEST_BYTES_PER_FILE) * (missingBytes / set.bytes);
    return this.delays.transferMs(site, missingBytes, files);
  }

  /** The long transfers to the site that serve this job, whether they were asked for ahead or go with a task. */
  #sendersFor(job: OpenJob, site: SiteId): { job: OpenJob; sinceMs: number }[] {
    const downloads = this.prefetches.at(site).filter(({ kind }) => kind === 'download');
    const withTasks = [...this.attempts.peek(site).sendingInputs].map((entry) => ({
      job: entry.job,
      sinceMs: this.context.monotonicOf(entry.attempt.decision.at),
    }));
    return [...downloads, ...withTasks].filter((sender) => servesJob(sender.job, job));
  }
}
