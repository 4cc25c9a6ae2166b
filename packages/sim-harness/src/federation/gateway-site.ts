import {
  type AttemptKey,
  attemptKey,
  type Clock,
  type ClosedTask,
  DAY_MS,
  decidingAttempt,
  type Event,
  emptyRecords,
  type Gateway,
  inputsOfLaunch,
  type JobSpec,
  type Launch,
  type Ports,
  pageOf,
  perHour,
  type Strategies,
  seededRandom,
  type Write,
} from '@intertie/core';
import type { AttemptId, FileSet, SiteId } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import type { Replay } from '../replay/replay.ts';
import type { Job } from '../scenario/jobs.ts';
import type { Site } from '../scenario/model.ts';
import { hashOf, seedFor } from '../util/seeds.ts';
import type { FileCache } from '../world/file-cache.ts';
import { cacheItemOf, FilePort } from '../world/file-port.ts';
import { type RunningGateway, startGateway } from '../world/gateway.ts';
import { Machine, type TaskPlan, workOf } from '../world/machine.ts';
import type { NetworkSite, ReceivedGossip, ReplayNetwork } from './replay-network.ts';
import { SimulatedBackend } from './simulated-backend.ts';

const RETENTION_MS = 7 * DAY_MS;
const MAX_DEFERRED_GOSSIP = 256;
/** A member with an address can be dialled. */
const ADDRESSES = ['/dns/gateway.example.org/tcp/4850'];

/** What a site uses of the federation around it. */
export interface SiteContext {
  replay: Replay;
  strategies: Strategies;
  network: ReplayNetwork;
  siteOf(id: SiteId): GatewaySite;
  begin(host: GatewaySite, launch: Launch): TaskPlan;
  close(job: Job, accepted: AttemptKey | undefined): void;
}

/** A real gateway, with the ports of a replay: a store that never fails, and a modelled batch system. */
export class GatewaySite implements NetworkSite {
  readonly backend: SimulatedBackend;
  readonly links: Gateway['links'];
  readonly #running: RunningGateway<SimulatedBackend>;
  /** The open jobs, by the id that the gateway gave them, each as its tasks. Only a sweep has several. */
  readonly #jobs = new Map<number, (Job | undefined)[]>();
  /** The closed tasks of open verified jobs, by job and key. Any of them may be reopened until its job ends. */
  readonly #verified = new Map<number, Map<string, ClosedTask>>();
  /** The tasks of a sweep, which are submitted as one array once the last has arrived. */
  #sweepTasks: Job[] = [];
  readonly #deferredGossip: ReceivedGossip[] = [];

  constructor(
    readonly site: Site,
    readonly id: SiteId,
    private readonly federation: SiteContext,
  ) {
    const { time, scenario, seed } = federation.replay;
    const { lease, advert_interval } = scenario.network;
    const stagingMs = (launch: Launch): number => this.#stagingMs(launch);
    const machine = new Machine(time, (launch) => federation.begin(this, launch));
    const settings = {
      self: id,
      name: site.name,
      tags: [],
      takesGuests: site.takes_guests,
      leaseMs: lease,
      advertIntervalMs: advert_interval,
      resultRetentionMs: RETENTION_MS,
      resultBytes: 0,
      failureRates: { nodePerHour: perHour(site.declared_mtbf), nodeCpus: site.node_cpus ?? site.cpus },
    };
    this.#running = startGateway({
      time,
      settings,
      strategies: federation.strategies,
      random: seededRandom(seedFor(seed, `gateway/${site.name}`)),
      stored: emptyRecords(),
      beforeEvent: () => this.#deliverDeferredGossip(),
      openBackend: (clock, onUpdate) =>
        new SimulatedBackend(site, federation.replay, stagingMs, machine, clock, onUpdate),
      ports: (clock, backend) => this.#ports(clock, backend),
    });
    this.backend = this.#running.backend;
    this.links = this.#running.gateway.links;
  }

  #ports(clock: Clock, backend: SimulatedBackend): Ports {
    const { federation } = this;
    return {
      clock,
      backend,
      store: {
        write: (writes, done) => this.#store(writes, done),
        readTasks: (page, done) =>
          clock.defer(() => done(pageOf(this.#verified.get(page.job)?.values() ?? [], page))),
      },
      network: {
        send: (to, message) => federation.network.send(this, to, message),
        publish: (gossip) => federation.network.publish(this, gossip),
        dial: (to) => federation.network.dial(this, federation.siteOf(to)),
        hangUp: (on) => federation.network.disconnect(this, federation.siteOf(on)),
      },
      files: new FilePort({
        self: this.id,
        after: (delayMs, action) => federation.replay.time.after(delayMs, action),
        cacheFor: (origin) => this.#cacheFor(origin),
        guestInputs: () => this.#running.gateway.fileAccess.guestInputs(),
        dispatch: (site, event) => federation.siteOf(site).dispatch(event),
      }),
      notify: () => undefined,
      halted: (error) => {
        throw error;
      },
    };
  }

  dispatch(event: Event): void {
    this.#running.dispatch(event);
  }

  /**
   * Gossip cannot make a gateway act while none of its jobs waits. Delivery is then deferred until just
   * before the gateway's next event, with the true time of arrival, which is several times cheaper.
   */
  receiveGossip(gossip: ReceivedGossip): void {
    if (this.hasWaitingTasks || this.#deferredGossip.length >= MAX_DEFERRED_GOSSIP)
      this.dispatch(gossip.event);
    else this.#deferredGossip.push(gossip);
  }

  get hasWaitingTasks(): boolean {
    return this.#running.gateway.jobQueries.hasWaitingTasks();
  }

  #deliverDeferredGossip(): void {
    if (this.#deferredGossip.length === 0) return;
    for (const { event, atMs } of this.#deferredGossip.splice(0)) {
      this.#running.clock.rewoundToMs = atMs;
      this.#running.driver.dispatch(event);
    }
    this.#running.clock.rewoundToMs = undefined;
  }

  admit(others: readonly GatewaySite[]): void {
    this.#request(({ members }) => {
      for (const { id, site } of others) if (id !== this.id) members.admit(id, site.name, ADDRESSES);
    });
  }

  submit(job: Job): void {
    if (this.#sweepTasks.push(job) < (this.site.sweep?.tasks ?? 1)) return;
    const tasks = this.#sweepTasks;
    this.#sweepTasks = [];
    this.#request((gateway) => {
      const [spec, { forecasts }] = [specOf(job, tasks.length), this.federation.replay];
      const estimate = forecasts && gateway.jobQueries.estimate(spec);
      if (estimate) {
        forecasts.lateMs[job.number] = estimate.lateMs;
        forecasts.deadlineChance[job.number] = estimate.deadlineChance ?? Number.NaN;
      }
      const result = gateway.submit(spec);
      if (result.kind === 'refused')
        throw new Error(`job ${job.id} of ${job.home.name} was refused: ${result.reason}`);
      this.#jobs.set(result.job, tasks);
    });
  }

  /** Returns undefined once the job is over. */
  job({ job, task }: Pick<AttemptId, 'job' | 'task'>): Job | undefined {
    return this.#jobs.get(job)?.[task];
  }

  #request(action: (gateway: Gateway) => void): void {
    this.#deliverDeferredGossip();
    this.#running.driver.request(action, () => undefined);
  }

  #store(writes: Write[], done: () => void): void {
    for (const { table, key, value } of writes) {
      if (table === 'closedTask') this.#onTaskWritten(key, value as ClosedTask | undefined);
      else if (table === 'closedJob') this.#onJobClosed(Number(key));
    }
    done();
  }

  #onTaskWritten(key: string, task: ClosedTask | undefined): void {
    if (task && this.site.verify === undefined) {
      this.#onClosed(task);
      return;
    }
    const job = Number.parseInt(key, 10);
    const tasks = this.#verified.get(job) ?? new Map<string, ClosedTask>();
    this.#verified.set(job, tasks);
    if (task) tasks.set(key, task);
    else tasks.delete(key);
  }

  #onJobClosed(job: number): void {
    for (const task of this.#verified.get(job)?.values() ?? []) this.#onClosed(task);
    this.#verified.delete(job);
    this.#jobs.delete(job);
  }

  #onClosed(task: ClosedTask): void {
    const { job, index, state, history } = task;
    const tasks = this.#jobs.get(job) ?? [];
    const winner = state === 'succeeded' ? decidingAttempt(task) : undefined;
    this.federation.close(tasks[index] as Job, winner && attemptKey(this.id, winner.id));
    tasks[index] = undefined;
    for (const { decision, outcome } of history) {
      const chance = decision.candidates[0]?.survival ?? 1;
      if (outcome.cause !== 'cancelled')
        this.federation.replay.survival.add(chance, outcome.cause === 'completed');
    }
  }

  #cacheFor(origin: SiteId): FileCache {
    return this.federation.replay.caches.at(this.site, this.federation.siteOf(origin).site);
  }

  #stagingMs(launch: Launch): number {
    const { sets } = inputsOfLaunch(launch);
    if (launch.supplier.kind !== 'site' || sets.length === 0) return 0;
    const cache = this.#cacheFor(launch.supplier.site);
    return sumBy(sets, (set) => cache.transferMs(cache.missingBytes(cacheItemOf(set))));
  }
}

/** All that a gateway is told of a job. Its runtime is not among it. */
function specOf(job: Job, tasks: number): JobSpec {
  const { number, home, user, program, cpus, limitMs, inputBytes, dataset, deadlineMs } = job;
  const inputs = inputBytes > 0 ? setOf(hashOf(`job ${number}`), inputBytes) : undefined;
  const mounts = dataset && [{ path: '/data', tree: setOf(dataset.id, dataset.bytes) }];
  // A log's names may be anything, and different sites' users and programs are different ones.
  const owner = `u${user.replace(/[^\w.+-]/g, '_').slice(0, 60)}`;
  const command = `${home.name}/${owner}/${program.replaceAll('\0', '').slice(0, 200)}`;
  const work = workOf(owner, command, cpus, { timeLimitMs: limitMs, inputs, mounts });
  const objective = home.objective === 'time' ? undefined : home.objective;
  return {
    name: 'job',
    work,
    indices: [[0, tasks - 1, 1]],
    deadlineMs,
    objective,
    verify: home.verify,
    retries: 0,
    atMostOnce: false,
  };
}

function setOf(hash: string, bytes: number): FileSet {
  return { manifest: { hash, bytes: 1 }, bytes };
}
