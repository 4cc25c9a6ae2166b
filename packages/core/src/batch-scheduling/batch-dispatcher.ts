import type { AttemptKey } from '@intertie/protocol';
import type { BackendChange, Capacity, Launch } from '../backend/backend.ts';
import { EvictionBackoff } from '../local-scheduling/eviction-backoff.ts';
import { isShortage } from '../local-scheduling/guest-limits.ts';
import { mustSpan } from '../resources/match.ts';
import type { Instant } from '../util/clock.ts';
import { type Availability, wouldStart } from './backfill-model.ts';
import { BatchJob, type JobContext } from './batch-job.ts';
import { ClusterView } from './cluster-view.ts';
import { Cooldowns, STARTING_GUESTS } from './cooldowns.ts';
import type { BatchEffect, BatchEvent, JobEvent } from './events.ts';
import type { Listings } from './listings.ts';
import { Poller } from './poller.ts';
import { RatedNodes } from './rated-nodes.ts';
import type { Audience, BatchSettings } from './settings.ts';
import { Submitter } from './submitter.ts';

/** Every decision of a back end that runs each attempt as a job of a batch system. Events go in, and effects come out. */
export class BatchDispatcher {
  readonly views: Record<Audience, ClusterView>;
  readonly #jobs = new Map<AttemptKey, BatchJob>();
  /** Attempts that may have started, and that nobody wanted after a restart. Their files go once their jobs have. */
  #strays = new Set<AttemptKey>();
  /** Attempts that have ended since the last listing. Their jobs are leaving by themselves. */
  readonly #justEnded = new Set<AttemptKey>();
  readonly #evictions = new EvictionBackoff();
  readonly #context: JobContext;
  readonly #poller: Poller;
  readonly #rated: RatedNodes;
  readonly #submitter: Submitter;
  #isRecovered = false;
  #now: Instant = { monotonicMs: 0, wallMs: 0 };
  readonly #effects: BatchEffect[] = [];

  /** `listings` say which machines there are, until the first `listed` event. */
  constructor(settings: BatchSettings, listings: Listings) {
    this.#context = {
      settings,
      cooldowns: new Cooldowns(settings.patienceMs),
      nowMs: () => this.#now.monotonicMs,
      emit: (effect) => this.#effects.push(effect),
      report: (job, change) => this.#report(job, change),
      cancel: (id, request) => this.#poller.cancel(id, request),
    };
    this.#poller = new Poller(listings, settings.pollMs, this.#context.emit);
    this.#rated = new RatedNodes(this.#context, this.#poller);
    this.#submitter = new Submitter(this.#context, this.#poller, this.#rated);
    this.views = {
      own: new ClusterView(settings, 'own', this.#poller, this.#rated),
      guests: new ClusterView(settings, 'guests', this.#poller, this.#rated),
    };
  }

  /** When a `wake` event is wanted. Any event may change this. */
  get wakeAtMs(): number | undefined {
    return this.#poller.wakeAtMs;
  }

  capacity(now: Instant): Capacity {
    this.#now = now;
    const { contended: _, ...own } = this.#availability(false);
    const window = this.#isRecovered ? this.#context.settings.window : 0;
    // A guest that waited in the batch system's queue could hold up a job that came later, so none may.
    return { ...own, window, queueOpen: false, forGuests: this.#availability(true) };
  }

  handle(event: BatchEvent, now: Instant): BatchEffect[] {
    this.#now = now;
    if ('key' in event) this.#onJobEvent(event.key, event);
    else if (event.kind === 'recover') this.#recover(event.live, event.strays);
    else if (event.kind === 'submit') this.#submit(event.launch);
    else if (event.kind === 'reserve') this.#reserve(event.launch, event.startWithinMs);
    else if (event.kind === 'listed') this.#onListed(event.listings);
    else if (event.kind === 'notified') this.#checkJobs(new Set(event.keys));
    else if (event.kind === 'wake') this.#poller.onWake(now.monotonicMs);
    else this.#poller.onCancelled();
    return this.#effects.splice(0);
  }

  #recover(live: Launch[], strays: AttemptKey[]): void {
    this.#isRecovered = true;
    this.#strays = new Set(strays);
    for (const launch of live) this.#add(launch, 0).recover();
  }

  #submit(launch: Launch): void {
    if (this.#jobs.has(launch.key)) return;
    const job = this.#add(launch, 0);
    job.place();
    this.#submitter.add(job);
  }

  #reserve(launch: Launch, startWithinMs: number): void {
    if (this.#jobs.has(launch.key)) return;
    if (wouldStart(this.#availability(true), launch)) this.#submitter.add(this.#add(launch, startWithinMs));
    else this.#effects.push({ kind: 'report', change: { kind: 'dropped', key: launch.key } });
  }

  #add(launch: Launch, startWithinMs: number): BatchJob {
    const { needs, guest } = launch;
    const spansNodes = (needs.ranks ?? 1) > 1 && mustSpan(this.#availability(guest), needs);
    const placeByMs = this.#now.monotonicMs + startWithinMs + this.#context.settings.patienceMs;
    const job = new BatchJob(launch, spansNodes, placeByMs, this.#context);
    this.#jobs.set(launch.key, job);
    this.#effects.push({ kind: 'track', launch });
    return job;
  }

  #onJobEvent(key: AttemptKey, event: JobEvent): void {
    // The submitter's job may have been given up since, and it must still learn its id in order to be cancelled.
    const { current } = this.#submitter;
    const isSubmitStep = ['prepared', 'submitted', 'not-submitted'].includes(event.kind);
    if (!isSubmitStep || current?.key !== key) {
      this.#jobs.get(key)?.handle(event);
      return;
    }
    current.handle(event);
    if (event.kind === 'prepared') this.#submitter.onPrepared(current);
    else this.#submitter.onSubmitted(current, event.kind === 'submitted' ? event.answer : undefined);
  }

  #checkJobs(withNews: ReadonlySet<AttemptKey>): void {
    for (const [key, job] of this.#jobs) job.check(withNews.has(key));
  }

  #onListed(listings: Listings | undefined): void {
    this.#poller.onListed(listings, this.#now.monotonicMs);
    this.#effects.push({ kind: 'report' });
    if (!listings) return;
    // This cancels whatever a crash or a lost cancellation has left behind.
    for (const { key, id, end } of listings.own)
      if (!end && !this.#jobs.has(key) && !this.#justEnded.has(key)) this.#poller.cancel(id, 'cancel');
    this.#justEnded.clear();
    const listed = new Map(listings.own.map((job) => [job.key, job]));
    for (const [key, job] of this.#jobs) job.review(listed.get(key));
    for (const key of this.#strays) {
      if (listed.has(key) && !listed.get(key)?.end) continue;
      this.#strays.delete(key);
      this.#effects.push({ kind: 'remove', key });
    }
    this.#submitter.onListed();
  }

  #report(job: BatchJob, change: BackendChange): void {
    const { key } = job;
    if (change.kind === 'dropped' || change.kind === 'ended') {
      this.#jobs.delete(key);
      this.#poller.hurry();
      this.#effects.push({ kind: 'release', key });
    }
    if (change.kind === 'dropped') this.#effects.push({ kind: 'remove', key });
    if (change.kind === 'ended') {
      this.#justEnded.add(key);
      if (isShortage(change.outcome))
        this.#evictions.onEvicted(job.launch, this.#guests(), this.#now.monotonicMs);
      this.#effects.push({
        kind: 'report',
        change: { ...change, outcome: this.#rated.ended(job, change.outcome) },
      });
    } else this.#effects.push({ kind: 'report', change });
  }

  #availability(forGuests: boolean): Availability {
    const jobs = [...this.#jobs.values()].filter(
      (job) => job.stage !== 'collecting' && !(forGuests && this.#submitter.isHeldBack(job)),
    );
    const { monotonicMs, wallMs } = this.#now;
    const availability = this.views[forGuests ? 'guests' : 'own'].availability(jobs, wallMs);
    if (!forGuests) return availability;
    const isPaused =
      this.#context.cooldowns.has(STARTING_GUESTS, monotonicMs) ||
      this.#evictions.isFull(() => this.#guests(), monotonicMs);
    return isPaused ? { ...availability, gaps: [] } : availability;
  }

  /** All guests share one spool, whichever nodes they are on. */
  #guests(): Launch[] {
    return [...this.#jobs.values()].map(({ launch }) => launch).filter(({ guest }) => guest);
  }
}
