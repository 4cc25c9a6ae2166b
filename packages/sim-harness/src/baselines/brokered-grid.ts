import { MAX_SITE_FAILURES } from '@intertie/core';
import type { Replay } from '../replay/replay.ts';
import type { Job } from '../scenario/jobs.ts';
import type { Site } from '../scenario/model.ts';
import { isMember, runAt } from '../scenario/site-behaviour.ts';
import { type Uniform, uniformFor } from '../util/seeds.ts';
import { BatchSite, keyOf, type Queued } from './batch-site.ts';

/** A baseline policy. Baselines are idealised: they act at once, and pay no start delay. */
export interface Broker {
  /** The queues that the job is to wait in. It runs where it starts first. */
  place(job: Job, candidates: BatchSite[]): BatchSite[];
  /** A site's queue or running jobs are about to change. */
  beforeChange?(site: BatchSite): void;
  onStart?(job: Job): void;
  afterEvent?(): void;
}

/** Batch systems that a broker feeds. A job that a site fails is submitted again, elsewhere if it can be. */
export class BrokeredGrid {
  readonly sites: BatchSite[];
  readonly #bySite: Map<Site, BatchSite>;
  readonly #broker: Broker;
  readonly #queuesOf = new Map<Job, BatchSite[]>();
  readonly #failedAt = new Map<Job, BatchSite[]>();
  readonly #changed = new Set<BatchSite>();
  readonly #uniform: Uniform;

  constructor(
    readonly replay: Replay,
    makeBroker: (grid: BrokeredGrid) => Broker,
  ) {
    this.sites = replay.scenario.sites.map((site) => new BatchSite(site, replay.caches));
    this.#bySite = new Map(this.sites.map((batch) => [batch.site, batch]));
    this.#uniform = uniformFor(replay.seed, 'conduct');
    this.#broker = makeBroker(this);
  }

  get nowMs(): number {
    return this.replay.time.nowMs;
  }

  submit(job: Job): void {
    this.#enqueue(job);
    this.#afterEvent();
  }

  homeOf(job: Job): BatchSite {
    return this.#bySite.get(job.home) as BatchSite;
  }

  /** The sites that may run the job now, home first. */
  candidates(job: Job): BatchSite[] {
    const home = this.homeOf(job);
    if (!job.movable || !isMember(job.home, this.nowMs)) return [home];
    const fits = ({ site }: BatchSite): boolean => site.cpus >= job.cpus && isMember(site, this.nowMs);
    const all = [home, ...this.sites.filter((other) => other !== home && fits(other))];
    const failedAt = this.#failedAt.get(job);
    const untried = failedAt ? all.filter((site) => !failedAt.includes(site)) : all;
    return untried.length > 0 ? untried : all;
  }

  isWaiting(job: Job): boolean {
    return this.#queuesOf.has(job);
  }

  /** Takes a waiting job out of its queues, and starts it at `site` at once. */
  startAt(site: BatchSite, job: Job): void {
    const request = site.requestFor(job, this.nowMs);
    this.#markChanged(site);
    site.scheduler.occupy(request, this.nowMs);
    this.#start(site, request);
    this.#schedule();
  }

  #enqueue(job: Job): void {
    const queues = this.#broker.place(job, this.candidates(job));
    this.#queuesOf.set(job, queues);
    for (const site of queues) {
      const request = site.requestFor(job, this.nowMs);
      this.#markChanged(site);
      site.waiting.set(request.key, request);
      site.scheduler.enqueue(request, this.nowMs);
    }
  }

  #afterEvent(): void {
    this.#schedule();
    this.#broker.afterEvent?.();
  }

  /** The site where something happened reacts first, and then the others, in the scenario's order. */
  #schedule(): void {
    const next = (): BatchSite | undefined =>
      this.#changed.size > 0 ? this.sites.find((site) => this.#changed.has(site)) : undefined;
    for (let [site] = this.#changed; site; site = next()) {
      this.#changed.delete(site);
      for (const key of site.scheduler.schedule(this.nowMs))
        this.#start(site, site.waiting.get(key) as Queued);
    }
  }

  #start(site: BatchSite, { job, key, timeLimitMs }: Queued): void {
    for (const queue of this.#queuesOf.get(job) ?? []) {
      if (queue !== site) {
        this.#markChanged(queue);
        queue.scheduler.remove(key, this.nowMs);
      }
      queue.waiting.delete(key);
    }
    this.#queuesOf.delete(job);
    this.#broker.onStart?.(job);
    site.running.set(key, { cpus: job.cpus, untilMs: this.nowMs + timeLimitMs });
    site.freeCpus -= job.cpus;

    const { runtimeMs, ending, wrong } = runAt(site.site, job, this.nowMs, this.#uniform);
    const startMs = this.nowMs + this.replay.caches.stage(job, site.site);
    const outcome = ending === 'completed' ? 'succeeded' : 'failed';
    const endMs = startMs + runtimeMs;
    this.replay.attempts.push({ job, site: site.site, heldMs: this.nowMs, startMs, endMs, outcome, wrong });
    // As at a gateway, an exit code at home is the job's own failure, and any other failure may be the site's.
    const shouldRetry = ending === 'vanished' || (ending === 'exit-code' && site.site !== job.home);
    this.replay.time.after(endMs - this.nowMs, () => this.#end(site, job, shouldRetry), job.number);
  }

  #end(site: BatchSite, job: Job, shouldRetry: boolean): void {
    this.#markChanged(site);
    site.scheduler.remove(keyOf(job), this.nowMs);
    site.running.delete(keyOf(job));
    site.freeCpus += job.cpus;
    const failedAt = [...(this.#failedAt.get(job) ?? []), site];
    if (shouldRetry && failedAt.length < MAX_SITE_FAILURES) {
      this.#failedAt.set(job, failedAt);
      this.#enqueue(job);
    } else {
      this.#failedAt.delete(job);
      this.replay.unsettled--;
    }
    this.#afterEvent();
  }

  #markChanged(site: BatchSite): void {
    this.#broker.beforeChange?.(site);
    this.#changed.add(site);
  }
}
