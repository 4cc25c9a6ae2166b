import type { AttemptKey } from '@intertie/protocol';
import type { Backend, BackendChange, BackendUpdate, Capacity, Launch } from '../backend/backend.ts';
import { EvictionBackoff } from '../local-scheduling/eviction-backoff.ts';
import { isShortage } from '../local-scheduling/guest-limits.ts';
import { UpdateBatcher } from '../local-scheduling/update-batcher.ts';
import { mustSpan } from '../resources/match.ts';
import type { Clock } from '../util/clock.ts';
import { type Availability, wouldStart } from './backfill-model.ts';
import { BatchJob, type JobContext } from './batch-job.ts';
import { ClusterView } from './cluster-view.ts';
import { Cooldowns, STARTING_GUESTS } from './cooldowns.ts';
import { Poller } from './poller.ts';
import type { BatchCluster, BatchLog, BatchSpool } from './ports.ts';
import { RatedNodes } from './rated-nodes.ts';
import type { Audience, BatchSettings } from './settings.ts';
import { Submitter } from './submitter.ts';

/** The back end that runs each attempt as a job of a batch system, which needs no change for it. */
export class BatchBackend implements Backend {
  readonly #jobs = new Map<AttemptKey, BatchJob>();
  /** Unwanted attempts found after a restart, which may have started. Their files are removed once their jobs end. */
  #strays = new Set<AttemptKey>();
  /** Attempts that have ended since the last listing. Their jobs are leaving by themselves. */
  readonly #justEnded = new Set<AttemptKey>();
  readonly #evictions = new EvictionBackoff();
  readonly #context: JobContext;
  readonly #poller: Poller;
  readonly #rated: RatedNodes;
  readonly #submitter: Submitter;
  readonly #views: Record<Audience, ClusterView>;
  readonly #updates: UpdateBatcher;

  constructor(
    settings: BatchSettings,
    private readonly cluster: BatchCluster,
    private readonly spool: BatchSpool,
    private readonly clock: Pick<Clock, 'now' | 'defer'>,
    log: BatchLog,
    onUpdate: (update: BackendUpdate) => void,
  ) {
    const nowMs = (): number => clock.now().monotonicMs;
    this.#context = {
      settings,
      cooldowns: new Cooldowns(settings.patienceMs, nowMs),
      log,
      nowMs,
      report: (job, change) => this.#report(job, change),
      cancel: (id, request) => this.#poller.cancel(id, request),
      removeFiles: (key) => spool.remove(key),
    };
    this.#poller = new Poller(cluster, clock, settings.pollMs, () => this.#onListed());
    this.#rated = new RatedNodes(settings, cluster, nowMs, log);
    this.#submitter = new Submitter(settings, this.#poller, this.#rated, this.#context.cooldowns, log);
    this.#views = {
      own: new ClusterView(settings, 'own', this.#poller, this.#rated),
      guests: new ClusterView(settings, 'guests', this.#poller, this.#rated),
    };
    this.#updates = new UpdateBatcher(clock, (changes) => {
      if (this.#poller.isRunning) onUpdate({ changes, capacity: this.capacity() });
    });
  }

  capacity(): Capacity {
    const { contended: _, ...own } = this.#availability(false);
    const window = this.#poller.isRunning ? this.#context.settings.window : 0;
    // A guest that waited in the batch system's queue could hold up a job that came later, so none may.
    return { ...own, window, queueOpen: false, forGuests: this.#availability(true) };
  }

  recover(live: Launch[], uncollected: AttemptKey[]): void {
    this.#strays = new Set(this.spool.removeStrays([...live.map(({ key }) => key), ...uncollected]));
    this.#poller.start();
    for (const launch of live) this.#add(launch, 0).recover();
    this.#onListed();
    this.spool.watch(this.#jobs, (keys) => {
      for (const key of keys) this.#jobs.get(key)?.readRecords();
      for (const job of this.#jobs.values()) job.declineIfOverdue();
    });
  }

  submit(launch: Launch): void {
    if (this.#jobs.has(launch.key)) return;
    const job = this.#add(launch, 0);
    job.place();
    this.#submitter.add(job);
  }

  reserve(launch: Launch, startWithinMs: number): void {
    if (this.#jobs.has(launch.key)) return;
    if (wouldStart(this.#availability(true), launch)) this.#submitter.add(this.#add(launch, startWithinMs));
    else this.#updates.add({ kind: 'dropped', key: launch.key });
  }

  commit = (key: AttemptKey): void => this.#jobs.get(key)?.commit();
  withdraw = (key: AttemptKey): void => this.#jobs.get(key)?.withdraw();
  stop = (key: AttemptKey): void => this.#jobs.get(key)?.stop();
  forget = (key: AttemptKey): void => this.spool.remove(key);
  /** The jobs go on, and the next run of the gateway finds them. */
  close = (): void => this.#poller.stop();

  #add(launch: Launch, startWithinMs: number): BatchJob {
    const { needs, guest } = launch;
    const spansNodes = (needs.ranks ?? 1) > 1 && mustSpan(this.#availability(guest), needs);
    const placeByMs = this.#context.nowMs() + startWithinMs + this.#context.settings.patienceMs;
    const job = new BatchJob(launch, this.spool.add(launch), spansNodes, placeByMs, this.#context);
    this.#jobs.set(launch.key, job);
    return job;
  }

  #onListed(): void {
    this.#updates.add();
    if (!this.#poller.isAnswering) return;
    const { own } = this.cluster.listings;
    // This cancels whatever a crash or a lost cancellation has left behind.
    for (const { key, id, end } of own)
      if (!end && !this.#jobs.has(key) && !this.#justEnded.has(key)) this.#poller.cancel(id, 'cancel');
    this.#justEnded.clear();
    const listed = new Map(own.map((job) => [job.key, job]));
    for (const [key, job] of this.#jobs) job.review(listed.get(key));
    for (const key of this.#strays) {
      if (listed.has(key) && !listed.get(key)?.end) continue;
      this.#strays.delete(key);
      this.spool.remove(key);
    }
    this.#submitter.onListed();
  }

  #report(job: BatchJob, change: BackendChange): void {
    if (!this.#poller.isRunning) return;
    if (change.kind === 'dropped' || change.kind === 'ended') {
      this.#jobs.delete(job.key);
      this.#poller.hurry();
      job.handle.end();
    }
    if (change.kind === 'dropped') this.spool.remove(job.key);
    if (change.kind === 'ended') {
      this.#justEnded.add(job.key);
      if (isShortage(change.outcome))
        this.#evictions.onEvicted(job.launch, this.#guests(), this.#context.nowMs());
      this.#updates.add({ ...change, outcome: this.#rated.ended(job, change.outcome) });
    } else this.#updates.add(change);
  }

  #availability(forGuests: boolean): Availability {
    const jobs = [...this.#jobs.values()].filter(
      (job) => job.stage !== 'collecting' && !(forGuests && this.#submitter.isHeldBack(job)),
    );
    const { monotonicMs, wallMs } = this.clock.now();
    const availability = this.#views[forGuests ? 'guests' : 'own'].availability(jobs, wallMs);
    if (!forGuests) return availability;
    const isPaused =
      this.#context.cooldowns.has(STARTING_GUESTS) ||
      this.#evictions.isFull(() => this.#guests(), monotonicMs);
    return isPaused ? { ...availability, gaps: [] } : availability;
  }

  /** All guests share one spool, whichever nodes they are on. */
  #guests(): Launch[] {
    return [...this.#jobs.values()].map(({ launch }) => launch).filter(({ guest }) => guest);
  }
}
