import {
  type AttemptKey,
  type Availability,
  type Backend,
  type BackendChange,
  type Capacity,
  EvictionBackoff,
  isShortage,
  type Launch,
  mustSpan,
  UpdateBatcher,
  wouldStart,
} from '@intertie/core';
import { DiskUsageReader } from '@intertie/files';
import type { Attempts } from '../../attempt/attempts.ts';
import { GuestDiskMonitor } from '../../attempt/guest-disk-monitor.ts';
import type { BackendOptions } from '../../backend/site-backend.ts';
import type { Cluster } from './cluster.ts';
import type { SlurmSections } from './config.ts';
import type { OwnJob } from './listings.ts';
import { RatedNodes } from './rated-nodes.ts';
import { Setbacks, STARTING_GUESTS } from './setbacks.ts';
import type { Signals } from './signals.ts';
import { type JobContext, SlurmJob } from './slurm-job.ts';
import { hasEnded } from './states.ts';
import { Submitter } from './submitter.ts';
import type { Survey } from './survey.ts';

const SIGNAL_POLL_MS = 200;

/** Runs each attempt as a job of a Slurm cluster, which needs no change for it. */
export class SlurmBackend implements Backend {
  readonly #jobs = new Map<AttemptKey, SlurmJob>();
  /** Tasks that may have started, and that nobody claimed after a restart. Their files go once their jobs have. */
  readonly #strays = new Set<AttemptKey>();
  /** Tasks that have ended since Slurm's last listing. */
  readonly #leaving = new Set<AttemptKey>();
  readonly #crowding = new EvictionBackoff();
  readonly #spool: DiskUsageReader;
  readonly #rated: RatedNodes;
  readonly #submitter: Submitter;
  readonly #context: JobContext;
  readonly #updates: UpdateBatcher;
  #state: 'new' | 'open' | 'closed' = 'new';
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly site: BackendOptions<SlurmSections>,
    private readonly attempts: Attempts,
    private readonly cluster: Cluster,
    private readonly signals: Signals,
    private readonly surveys: Record<'own' | 'guests', Survey>,
  ) {
    this.#spool = new DiskUsageReader(site.spoolDir);
    this.#rated = new RatedNodes(site, cluster);
    this.#submitter = new Submitter(site, attempts, cluster, signals, this.#rated);
    this.#updates = new UpdateBatcher(site.clock, (changes) => {
      if (this.#state === 'open') site.onUpdate({ changes, capacity: this.capacity() });
    });
    const nowMs = (): number => site.clock.now().monotonicMs;
    const patienceMs = site.config.slurm.patience;
    this.#context = {
      attempts,
      disk: new GuestDiskMonitor(site.spoolDir),
      nowMs,
      patienceMs,
      setbacks: new Setbacks(nowMs, patienceMs),
      log: site.log,
      tell: (change) => this.#onChange(change),
      cancel: (id, signal) => cluster.cancel(id, signal),
    };
  }

  capacity(): Capacity {
    const { nodeClasses, gaps, busyCpus, otherCpus, spansNodes, waitMs } = this.#outlook(false);
    const window = this.#state === 'open' ? this.site.config.slurm.window : 0;
    // A guest that waited in Slurm's queue could hold up a job that came later, so none may.
    return {
      nodeClasses,
      gaps,
      busyCpus,
      otherCpus,
      spansNodes,
      waitMs,
      window,
      queueOpen: false,
      forGuests: this.#outlook(true),
    };
  }

  recover(live: Launch[], uncollected: AttemptKey[]): void {
    this.#state = 'open';
    for (const key of this.attempts.removeStrays([...live.map(({ key }) => key), ...uncollected]))
      this.#strays.add(key);
    for (const launch of live) this.#add(launch, 0).resume();
    this.cluster.watch(() => this.#review());
    this.#review();
    this.#watchSignals();
  }

  submit(launch: Launch): void {
    if (this.#jobs.has(launch.key)) return;
    const job = this.#add(launch, 0);
    job.place();
    this.#submitter.add(job);
  }

  reserve(launch: Launch, startWithinMs: number): void {
    if (this.#jobs.has(launch.key)) return;
    if (wouldStart(this.#outlook(true), launch)) this.#submitter.add(this.#add(launch, startWithinMs));
    else this.#updates.add({ kind: 'dropped', key: launch.key });
  }

  commit(key: AttemptKey): void {
    const job = this.#jobs.get(key);
    if (!job || job.committed) return;
    job.committed = true;
    void this.#submitter.prepare(job);
  }

  withdraw(key: AttemptKey): void {
    this.#jobs.get(key)?.withdraw();
  }

  stop(key: AttemptKey): void {
    this.#jobs.get(key)?.stop();
  }

  forget(key: AttemptKey): void {
    this.attempts.remove(key);
  }

  /** Its jobs go on, and the next daemon finds them. */
  close(): void {
    this.#state = 'closed';
    clearTimeout(this.#timer);
    this.cluster.close();
    this.attempts.close();
  }

  #add(launch: Launch, startWithinMs: number): SlurmJob {
    const { nowMs, patienceMs } = this.#context;
    const job = new SlurmJob(launch, this.#context, nowMs() + startWithinMs + patienceMs);
    if ((launch.needs.ranks ?? 1) > 1) job.spansNodes = mustSpan(this.#outlook(launch.guest), launch.needs);
    this.#jobs.set(launch.key, job);
    return job;
  }

  #outlook(forGuests: boolean): Availability {
    const { listings, isAnswering } = this.cluster;
    const jobs = [...this.#jobs.values()].filter(
      (job) => job.stage !== 'harvesting' && !(forGuests && this.#submitter.isHeldBack(job)),
    );
    const outlook = this.surveys[forGuests ? 'guests' : 'own'].of(
      listings,
      isAnswering,
      jobs,
      this.site.clock.now().wallMs,
      this.#rated,
    );
    return forGuests && !this.#takesGuests ? { ...outlook, gaps: [] } : outlook;
  }

  get #takesGuests(): boolean {
    const { setbacks, nowMs } = this.#context;
    return !setbacks.has(STARTING_GUESTS) && !this.#crowding.isFull(() => this.#guests(), nowMs());
  }

  /** They all share one spool, whichever nodes they are on. */
  #guests(): Launch[] {
    return [...this.#jobs.values()].map(({ launch }) => launch).filter(({ guest }) => guest);
  }

  async #watchDisk(): Promise<void> {
    const { disk } = this.#context;
    const space = disk.hasGuests ? await this.#spool.read() : undefined;
    if (space && this.#state === 'open') await disk.check(space.usable);
  }

  #review(): void {
    this.#updates.add();
    if (!this.cluster.isAnswering) return;
    const listed = new Map<AttemptKey, OwnJob>();
    for (const job of this.cluster.listings.own) {
      const key = this.#submitter.keyIn(job.name);
      if (key) listed.set(key, job);
      // Whatever a crash or a lost scancel left behind. One whose task has just ended is leaving by itself.
      if (key && !hasEnded(job.state) && !this.#jobs.has(key) && !this.#leaving.has(key))
        this.cluster.cancel(job.id);
    }
    this.#leaving.clear();
    for (const [key, job] of this.#jobs) job.review(listed.get(key));
    for (const key of this.#strays) {
      if (!hasEnded(listed.get(key)?.state ?? 'COMPLETED')) continue;
      this.#strays.delete(key);
      this.attempts.remove(key);
    }
    this.#submitter.retry();
  }

  #watchSignals(): void {
    this.#timer = setTimeout(async () => {
      void this.#watchDisk();
      try {
        const keys = this.#jobs.size > 0 ? await this.signals.take((key) => this.#jobs.has(key)) : [];
        if (this.#state === 'closed') return;
        for (const key of keys) this.#jobs.get(key)?.readNews();
        for (const job of this.#jobs.values()) job.checkPatience();
      } catch (error) {
        this.site.log.error({ error: (error as Error).message }, 'the spool cannot be read');
      }
      if (this.#state === 'open') this.#watchSignals();
    }, SIGNAL_POLL_MS);
  }

  #onChange(change: BackendChange): void {
    const { kind, key } = change;
    if (this.#state === 'closed') return;
    const job = this.#jobs.get(key);
    if (kind === 'dropped' || kind === 'ended') {
      if (kind === 'dropped') this.attempts.remove(key);
      if (kind === 'ended') this.#leaving.add(key);
      this.#jobs.delete(key);
      this.cluster.hurry();
    }
    if (change.kind === 'ended' && job && isShortage(change.outcome))
      this.#crowding.onEvicted(job.launch, this.#guests(), this.#context.nowMs());
    if (change.kind === 'ended' && job)
      this.#updates.add({ ...change, outcome: this.#rated.ended(job.launch, job.nodeList, change.outcome) });
    else this.#updates.add(change);
  }
}
