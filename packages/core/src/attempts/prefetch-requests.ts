import {
  type AttemptId,
  type FileSet,
  LIMITS,
  type Prefetched,
  type PrefetchRequest,
  type SiteId,
} from '@intertie/protocol';
import { maxBy } from 'es-toolkit';
import type { Context } from '../context/context.ts';
import { sharedSetsOf } from '../jobs/launch.ts';
import type { OpenJob } from '../jobs/open-job.ts';
import type { PeerTable } from '../sites/peer-table.ts';
import { getOrCreate } from '../util/collections.ts';

/** Downloads share one link, so more at once would only delay the first. The other requests are kept for checks. */
const MAX_DOWNLOADS_PER_SITE = 4;
const MAX_CHECKS_PER_SITE = LIMITS.prefetchRequests - MAX_DOWNLOADS_PER_SITE;
/** Open requests are repeated, in case a message was lost. */
const REPEAT_MS = 30_000;

/** A check asks how much a host lacks of a job's shared sets, and a download has the host fetch it. */
export type PrefetchKind = 'check' | 'download';

export interface OpenPrefetch {
  id: AttemptId;
  kind: PrefetchKind;
  /** The job whose sets are asked for. */
  job: OpenJob;
  /** The jobs that wait for the request, in the order in which they came to it. */
  wantedBy: Set<OpenJob>;
  sinceMs: number;
}

/** What has come of the requests for one job at one site. */
interface PastPrefetches {
  /** The most revealing kind of request that is in the audit trail. */
  audited?: PrefetchKind;
  answered?: boolean;
  downloaded?: boolean;
  failed?: boolean;
}

/** The part of the audit trail that records a request. */
interface PrefetchTrail {
  prefetchRequested(id: AttemptId, user: string, site: SiteId, kind: PrefetchKind): void;
}

const NO_REQUESTS: readonly OpenPrefetch[] = [];

export function includesSet({ record }: OpenJob, { manifest }: FileSet): boolean {
  return sharedSetsOf(record.work).some((set) => set.manifest.hash === manifest.hash);
}

/** Whether a transfer for `sender` is chiefly one that `job` needs too, since both have the sender's largest set. */
export function servesJob(sender: OpenJob, job: OpenJob): boolean {
  const largest = maxBy(sharedSetsOf(sender.record.work), ({ bytes }) => bytes);
  return largest !== undefined && includesSet(job, largest);
}

/**
 * The origin's side of prefetching: our requests that hosts check or fetch a job's shared sets before any task is
 * offered. No task depends on a request, so it is not stored, and it ends with its link.
 */
export class PrefetchRequests {
  readonly #bySite = new Map<SiteId, OpenPrefetch[]>();
  readonly #past = new WeakMap<OpenJob, Map<SiteId, PastPrefetches>>();
  readonly #unsent = new Set<SiteId>();

  constructor(
    private readonly context: Context,
    private readonly peers: PeerTable,
    private readonly trail: PrefetchTrail,
    private readonly mayUse: (job: OpenJob, site: SiteId) => boolean,
  ) {}

  at(site: SiteId): readonly OpenPrefetch[] {
    return this.#bySite.get(site) ?? NO_REQUESTS;
  }

  find(site: SiteId, { epoch, serial }: AttemptId): OpenPrefetch | undefined {
    return this.at(site).find(({ id }) => id.epoch === epoch && id.serial === serial);
  }

  pastOf(job: OpenJob, site: SiteId): PastPrefetches {
    return this.#past.get(job)?.get(site) ?? {};
  }

  /** Returns false if the site has enough requests already, or one that serves this job. */
  ask(kind: PrefetchKind, job: OpenJob, site: SiteId): boolean {
    const alike = this.at(site).filter((open) => open.kind === kind);
    const limit = kind === 'check' ? MAX_CHECKS_PER_SITE : MAX_DOWNLOADS_PER_SITE;
    if (this.join(kind, job, site) || alike.length >= limit) return false;
    const id = this.#issue(kind, job, site);
    this.#set(site, [
      ...this.at(site),
      { id, kind, job, wantedBy: new Set([job]), sinceMs: this.context.nowMs },
    ]);
    return true;
  }

  /** Lets the job keep open a request that was made for another job of the same user. */
  join(kind: PrefetchKind, job: OpenJob, site: SiteId): boolean {
    const { owner } = job.record.work;
    const shared = this.at(site).find(
      (open) => open.kind === kind && open.job.record.work.owner === owner && servesJob(open.job, job),
    );
    shared?.wantedBy.add(job);
    return shared !== undefined;
  }

  onAnswer(site: SiteId, { id, answer }: Prefetched): void {
    const open = this.find(site, id);
    if (!open) return;
    const { job, kind } = open;
    const { peers } = this;
    this.#set(
      site,
      this.at(site).filter((other) => other !== open),
    );
    peers.reconsider(site);
    if (answer.kind === 'declined') {
      if (answer.reason === 'over-quota') peers.declinedInputs(site, job.inputBytes);
      else peers.declined(site, answer.reason);
      return;
    }
    const past = this.#pastToUpdate(job, site);
    if (answer.kind === 'failed' || answer.sets.length !== sharedSetsOf(job.record.work).length) {
      past.failed = true;
      return;
    }
    past.answered = true;
    past.downloaded ||= kind === 'download';
    // The new sets may have pushed others out of the site's cache.
    if (kind === 'download') peers.caches.doubt(site);
    peers.caches.note(
      site,
      job.record.work,
      answer.sets.map(({ missingBytes }) => missingBytes),
    );
  }

  onDisconnected(site: SiteId): void {
    this.#bySite.delete(site);
    this.#unsent.delete(site);
    this.peers.caches.doubt(site);
  }

  /** Withdraws the requests that no job wants any more, and sends each host its list if that has changed. */
  flush(): void {
    if (this.#bySite.size + this.#unsent.size === 0) return;
    for (const [site, requests] of this.#bySite) {
      const wanted = requests.flatMap((open) => this.#asStillWanted(open, site) ?? []);
      if (requests.every((open, at) => open === wanted[at])) continue;
      this.#set(site, wanted);
      this.peers.reconsider(site);
      // An empty timer is enough, because placement runs after every batch of events.
      this.context.after('prefetch-withdrawn', 0, () => undefined);
    }
    for (const site of this.#unsent) {
      const requests = this.at(site).map(requestOf);
      this.context.emit({ kind: 'send', to: site, message: { kind: 'prefetch', requests } });
      if (requests.length === 0) this.context.timers.clear(`prefetch/${site}`);
      else this.context.after(`prefetch/${site}`, REPEAT_MS, () => this.#repeat(site));
    }
    this.#unsent.clear();
  }

  #repeat(site: SiteId): void {
    if (this.#bySite.has(site)) this.#unsent.add(site);
  }

  /** Once a job is cancelled or barred from the site, only the sets that another job shares may go on crossing. */
  #asStillWanted(open: OpenPrefetch, site: SiteId): OpenPrefetch | undefined {
    const sets = sharedSetsOf(open.job.record.work);
    for (const job of open.wantedBy) {
      if (!this.mayUse(job, site)) open.wantedBy.delete(job);
      else if (sets.every((set) => includesSet(job, set))) return open;
    }
    // The newest job is likely to wait longest, so the host starts over least often.
    const job = [...open.wantedBy].at(-1);
    return job && { ...open, job, id: this.#issue(open.kind, job, site) };
  }

  /** Records a new request, and returns its id. A request that is only repeated adds nothing to the audit trail. */
  #issue(kind: PrefetchKind, job: OpenJob, site: SiteId): AttemptId {
    const { work } = job.record;
    const id = this.context.epochs.nextAttempt(job.record.id, 0);
    const past = this.#pastToUpdate(job, site);
    if (past.audited !== kind && past.audited !== 'download') {
      past.audited = kind;
      this.trail.prefetchRequested(id, work.owner, site, kind);
    }
    if (kind === 'download') this.peers.caches.noteSending(site, work);
    return id;
  }

  #pastToUpdate(job: OpenJob, site: SiteId): PastPrefetches {
    const bySite = getOrCreate(this.#past, job, () => new Map());
    return getOrCreate(bySite, site, () => ({}));
  }

  #set(site: SiteId, requests: OpenPrefetch[]): void {
    if (requests.length > 0) this.#bySite.set(site, requests);
    else this.#bySite.delete(site);
    this.#unsent.add(site);
  }
}

function requestOf({ id, kind, job }: OpenPrefetch): PrefetchRequest {
  const { inputs, mounts = [] } = job.record.work;
  return { id, inputs, trees: mounts.map(({ tree }) => tree), checkOnly: kind === 'check' };
}
