import {
  type AttemptKey,
  attemptKey,
  type Backend,
  type Clock,
  type Event,
  type Executor,
  type Gateway,
  type Launch,
  type Ports,
  ScheduledBackend,
  type Settings,
  SpoolGuard,
  seededRandom,
  type Transfer,
  type Write,
} from '@intertie/core';
import type { AttemptId, SiteId } from '@intertie/protocol';
import type { Checker } from '../checker/checker.ts';
import type { Uniform } from '../util/seeds.ts';
import { type RunningGateway, startGateway } from '../world/gateway.ts';
import { Machine, nodeOf, schedulerOf, type TaskPlan } from '../world/machine.ts';
import { MemoryStore } from '../world/memory-store.ts';
import { Process } from '../world/process.ts';
import type { VirtualTime } from '../world/virtual-time.ts';
import type { FaultyNetwork } from './faulty-network.ts';
import { type Ending, endingsIn, placementsIn } from './observations.ts';
import { Spool } from './spool.ts';

const WRITE_MS = 3;
/** How long the kernel leaves a write that nobody syncs. */
const WRITE_BACK_MS = 1_000;
/** A service manager starts a gateway again after its store has failed. */
const RESTART_MS = 1_000;
const FETCH_MS = 200;
const EPOCH_WALL_MS = 1.7e12;

export type FailureMode = 'crash' | 'cutPower';

/** A bug planted in every gateway, to show that the checker would catch it. */
export interface Bug {
  /** The kinds of fault that expose the bug. No others are then injected, so that a few seeds are enough. */
  faults?: string[];
  ports?(ports: Ports, site: FaultySite): Ports;
  event?(event: Event, site: FaultySite): Event;
  executor?(executor: Executor, site: FaultySite): Executor;
  ignoresFullSpool?: boolean;
  /** The store says that a batch is durable before it has been synced. */
  syncsLate?: boolean;
  /** After a power cut, a task that left an exit code counts as finished. */
  trustsExitCodes?: boolean;
}

/** What a site uses of the simulation around it. */
export interface SiteContext {
  time: VirtualTime;
  uniform: Uniform;
  network: FaultyNetwork<FaultySite>;
  checker: Checker;
  bug: Bug;
  count(what: string): void;
  begin(site: FaultySite, launch: Launch): TaskPlan;
  fetchProblem(origin: SiteId, attempt: AttemptId): string | undefined;
}

/** A gateway that can die at any step, with the store and the machine that outlive it. */
export class FaultySite {
  readonly store = new MemoryStore();
  readonly machine: Machine;
  readonly spool: Spool;
  disk: 'has space' | 'spool full' | 'spool and store full' = 'has space';
  rollbacks = 0;
  /** Batches that have been written and not synced. They outlast a crash, but not a power cut. */
  #unsynced: (() => Write[])[] = [];
  #running: (RunningGateway & { process: Process }) | undefined;
  /** Counts the steps to a planned crash. The steps are each write, its sync, its completion, and each effect. */
  #stepsToFailure = Number.POSITIVE_INFINITY;
  #failureMode: FailureMode = 'crash';
  #wallOffsetMs = EPOCH_WALL_MS;

  constructor(
    readonly id: SiteId,
    readonly cpus: number,
    private readonly settings: Omit<Settings, 'self' | 'name'>,
    private readonly simulation: SiteContext,
  ) {
    this.machine = new Machine(simulation.time, (launch) => simulation.begin(this, launch));
    this.spool = new Spool(this.machine);
  }

  get isUp(): boolean {
    return this.#running !== undefined;
  }

  start(): void {
    if (this.#running) return;
    const { simulation } = this;
    // LevelDB syncs what it recovers from its log.
    this.#sync();
    simulation.checker.record({ kind: 'gateway-started', site: this.id });
    const process = new Process(simulation.time);
    const running = startGateway({
      time: process,
      wallOffsetMs: () => this.#wallOffsetMs,
      settings: { ...this.settings, self: this.id, name: this.id, proofKey: Buffer.from(this.id) },
      random: seededRandom(Math.floor(simulation.uniform() * 2 ** 32)),
      stored: this.store.load(),
      openBackend: (clock, onUpdate) =>
        new ScheduledBackend(schedulerOf(this.cpus), this.#executor(process), clock, onUpdate),
      ports: (clock, backend) => this.#ports(process, clock, backend),
    });
    // The members are admitted again at each start, since a crash may have come before they were stored.
    const { members } = running.gateway;
    for (const { id } of simulation.network.sites)
      if (id !== this.id && !members.get(id)) members.admit(id, id, []);
    this.#running = { ...running, process };
    simulation.network.refresh();
  }

  crash(): void {
    if (this.#running) {
      this.simulation.count('crashes');
      this.#running.process.isAlive = false;
      this.#running.driver.stop(new Error('crashed'));
    }
    this.#running = undefined;
    this.#stepsToFailure = Number.POSITIVE_INFINITY;
    this.machine.listener = undefined;
    this.simulation.network.refresh();
  }

  cutPower(): void {
    const { simulation } = this;
    simulation.count('power cuts');
    this.crash();
    this.#unsynced = [];
    const writtenBack = simulation.uniform() < 0.5 ? 0 : simulation.uniform();
    this.spool.cutPower(() => simulation.uniform() < writtenBack, simulation.bug.trustsExitCodes);
  }

  failAfter(steps: number, mode: FailureMode = 'crash'): void {
    this.#stepsToFailure = steps;
    this.#failureMode = mode;
  }

  /** Copies the site's directory, and returns a function that stops the site and puts that copy in its place. */
  snapshot(): () => void {
    const { checker } = this.simulation;
    const [restoreStore, records] = [this.store.snapshot(), this.machine.records()];
    const lastJob = this.store.rows('counters')[0]?.[1].lastJob ?? 0;
    checker.record({ kind: 'snapshot', site: this.id, lastJob });
    return () => {
      this.crash();
      this.#unsynced = [];
      restoreStore();
      this.machine.reboot(records);
      this.rollbacks++;
      checker.record({ kind: 'rolled-back', site: this.id });
    };
  }

  pause(forMs: number): void {
    this.#running?.process.pause(forMs);
  }

  stepClock(byMs: number): void {
    this.#wallOffsetMs += byMs;
  }

  deliver(event: () => Event): void {
    const running = this.#running;
    running?.process.after(0, () =>
      running.driver.dispatch(this.simulation.bug.event?.(event(), this) ?? event()),
    );
  }

  /** `acknowledged` is called only if the gateway lives to reply. */
  request<Value>(action: (gateway: Gateway) => Value, acknowledged?: (value: Value) => void): void {
    const running = this.#running;
    running?.process.after(0, () =>
      running.driver.request(action, (reply) => {
        if (reply.kind === 'stored' && running.process.isAlive) acknowledged?.(reply.value);
      }),
    );
  }

  /** Every end that is durable now, as a listing would show it. */
  endings(): Ending[] {
    return (['closedTask', 'closedJob'] as const).flatMap((table) =>
      this.store.rows(table).flatMap(([key, value]) => endingsIn(this.id, { table, key, value })),
    );
  }

  leftovers(): string[] {
    const counts = {
      'open jobs': this.store.count('openJob'),
      guests: this.store.count('guest'),
      'tasks on the machine': this.machine.tasks.size,
    };
    return Object.entries(counts).flatMap(([what, count]) =>
      count > 0 ? [`${this.id} has ${count} ${what}`] : [],
    );
  }

  #sync(): void {
    for (const write of this.#unsynced.splice(0).flatMap((commit) => commit())) {
      for (const seen of [...placementsIn(this.id, write), ...endingsIn(this.id, write)])
        this.simulation.checker.record(seen);
    }
  }

  /** A check finds each set there or evicted, at random. */
  #fetched(transfer: Transfer): Event {
    const { key, fileRefs, checkOnly } = transfer;
    const { simulation } = this;
    if (checkOnly !== undefined) simulation.count(checkOnly ? 'checks of caches' : 'prefetches');
    const missingBytes = checkOnly
      ? fileRefs.sets.map(({ bytes }) => (simulation.uniform() < 0.5 ? bytes : 0))
      : [];
    return { kind: 'fetched', key, problem: this.#fetchProblem(transfer), missingBytes };
  }

  #fetchProblem({ purpose, from, attempt }: Transfer): string | undefined {
    if (purpose === 'inputs') return this.simulation.fetchProblem(from, attempt);
    const isDamaged = this.simulation.network.site(from).spool.damaged.has(attemptKey(this.id, attempt));
    return isDamaged ? 'cut short' : this.simulation.fetchProblem(this.id, attempt);
  }

  #executor(process: Process): SpoolGuard {
    const isFull = (): boolean => this.disk !== 'has space';
    const machine = this.spool.executor(isFull, process);
    const node = nodeOf(this.cpus);
    return new SpoolGuard(this.simulation.bug.executor?.(machine, this) ?? machine, node, (afterMs, answer) =>
      process.after(afterMs, () => answer(!isFull() || this.simulation.bug.ignoresFullSpool === true)),
    );
  }

  #ports(process: Process, clock: Clock, backend: Backend): Ports {
    const { network } = this.simulation;
    /** Makes the action a step before which the gateway may crash. */
    const step =
      <Arguments extends unknown[]>(action: (...values: Arguments) => void) =>
      (...values: Arguments): void => {
        if (process.isAlive && this.#stepsToFailure-- <= 0) this[this.#failureMode]();
        if (process.isAlive) action(...values);
      };
    const fetching = new Set<AttemptKey>();
    const fetch = (transfer: Transfer): void =>
      process.after(FETCH_MS, () => {
        if (!fetching.has(transfer.key)) return;
        if (!network.carries(transfer.from, this.id)) return fetch(transfer);
        fetching.delete(transfer.key);
        this.deliver(() => this.#fetched(transfer));
      });
    const ports: Ports = {
      clock,
      store: {
        readTasks: (page, done) => {
          const tasks = this.store.readTasks(page);
          process.after(WRITE_MS, () => done(tasks));
        },
        write: (writes, done) => {
          if (this.disk === 'spool and store full') {
            process.after(WRITE_MS, () => done(new Error('the disk is full')));
            return;
          }
          const commit = this.store.prepare(writes);
          const sync = (): void => {
            if (this.simulation.bug.syncsLate) this.simulation.time.after(WRITE_BACK_MS, () => this.#sync());
            else this.#sync();
            process.after(WRITE_MS, step(done));
          };
          const write = (): void => {
            this.#unsynced.push(commit);
            process.after(WRITE_MS, step(sync));
          };
          process.after(WRITE_MS, step(write));
        },
      },
      network: {
        send: step((to, message) => network.send(this, to, message)),
        publish: step((gossip) => network.publish(this, gossip)),
        hangUp: step((site) => network.hangUp(this, network.site(site))),
      },
      files: {
        fetch: step((transfer) => fetching.add(transfer.key) && fetch(transfer)),
        abandon: (key) => fetching.delete(key),
      },
      backend: {
        capacity: () => backend.capacity(),
        recover: step(backend.recover.bind(backend)),
        submit: step(backend.submit.bind(backend)),
        reserve: step(backend.reserve.bind(backend)),
        commit: step(backend.commit.bind(backend)),
        withdraw: step(backend.withdraw.bind(backend)),
        stop: step(backend.stop.bind(backend)),
        forget: step(backend.forget.bind(backend)),
      },
      notify: ({ kind }) => {
        if (kind !== 'rolled-back') return;
        this.simulation.count('roll-backs noticed');
        this.simulation.checker.record({ kind: 'noticed-roll-back', site: this.id });
      },
      halted: () => {
        this.crash();
        this.simulation.time.after(RESTART_MS, () => this.start());
      },
    };
    return this.simulation.bug.ports?.(ports, this) ?? ports;
  }
}
