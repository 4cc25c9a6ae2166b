import {
  type AttemptKey,
  attemptKey,
  type Backend,
  Driver,
  type Event,
  Gateway,
  type Ports,
  pageOf,
  ScheduledBackend,
  type Settings,
  SpoolGuard,
  seededRandom,
  type Transfer,
  type Write,
} from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { Machine, nodeOf, schedulerOf } from '../world/machine.ts';
import { MemoryStore } from '../world/memory-store.ts';
import { Process } from '../world/process.ts';
import { VirtualClock } from '../world/virtual-clock.ts';
import { type DiskState, withDiskLimit } from './disk.ts';
import { type Ending, endingsIn, placementsIn } from './observations.ts';
import type { Simulation } from './simulation.ts';
import { Spool } from './spool.ts';

const WRITE_MS = 3;
/** How long the kernel leaves a write that nobody syncs. */
const WRITE_BACK_MS = 1_000;
/** A service manager starts a gateway again after its store has failed. */
const RESTART_MS = 1_000;
const FETCH_MS = 200;
const EPOCH_WALL_MS = 1.7e12;

export type FailureMode = 'crash' | 'cutPower';

/** A gateway that can die at any step, with the store and the machine that outlive it. */
export class FaultySite {
  readonly store = new MemoryStore();
  readonly machine: Machine;
  readonly spool: Spool;
  disk: DiskState = 'has space';
  rollbacks = 0;
  /** Batches that have been written and not synced. They outlast a crash, but not a power cut. */
  #unsynced: (() => Write[])[] = [];
  #running: { process: Process; driver: Driver; clock: VirtualClock } | undefined;
  /** Counts down the steps of its batches: before a write, before its sync, after that, and before each effect. */
  #stepsToFailure = Number.POSITIVE_INFINITY;
  #failureMode: FailureMode = 'crash';
  #wallOffsetMs = EPOCH_WALL_MS;

  constructor(
    readonly id: SiteId,
    readonly cpus: number,
    private readonly settings: Omit<Settings, 'self' | 'name'>,
    private readonly simulation: Simulation,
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
    const clock = new VirtualClock(process, () => driver.dispatch({ kind: 'wake' }));
    clock.wallOffsetMs = this.#wallOffsetMs;
    const backend = new ScheduledBackend(schedulerOf(this.cpus), this.#executor(process), clock, (update) =>
      driver.dispatch({ kind: 'backend', update }),
    );
    const gateway = new Gateway({
      settings: { ...this.settings, self: this.id, name: this.id, proofKey: Buffer.from(this.id) },
      random: seededRandom(Math.floor(simulation.uniform() * 2 ** 32)),
      now: clock.now(),
      stored: this.store.load(),
      capacity: backend.capacity(),
    });
    // The members are admitted again at each start, since a crash may have come before they were stored.
    for (const { id } of simulation.network.sites)
      if (id !== this.id && !gateway.members.get(id)) gateway.members.admit(id, id, []);
    const ports = this.#ports(process, clock, backend);
    const driver: Driver = new Driver(gateway, simulation.bug.ports?.(ports, this) ?? ports);
    this.#running = { process, driver, clock };
    simulation.network.refresh();
  }

  crash(): void {
    if (this.#running) this.simulation.count('crashes');
    this.#running?.process.kill();
    this.#running?.driver.stop(new Error('crashed'));
    this.#running = undefined;
    this.#stepsToFailure = Number.POSITIVE_INFINITY;
    this.machine.detach();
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

  /** Copies the site's directory, and returns what stops the site and puts that copy in its place. */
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
    if (this.#running) this.#running.clock.wallOffsetMs = this.#wallOffsetMs;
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
      'tasks on the machine': this.machine.held,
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

  #fetchProblem({ purpose, from, attempt }: Transfer): string | undefined {
    if (purpose === 'inputs') return this.simulation.fetchProblem(from, attempt);
    const isDamaged = this.simulation.network.site(from).spool.damaged.has(attemptKey(this.id, attempt));
    return isDamaged ? 'cut short' : this.simulation.fetchProblem(this.id, attempt);
  }

  #executor(process: Process): SpoolGuard {
    const isFull = (): boolean => this.disk !== 'has space';
    const machine = withDiskLimit(this.spool.executor, isFull, process);
    const node = nodeOf(this.cpus);
    return new SpoolGuard(this.simulation.bug.executor?.(machine, this) ?? machine, node, (afterMs, answer) =>
      process.after(afterMs, () => answer(!isFull() || this.simulation.bug.ignoresFullSpool === true)),
    );
  }

  #ports(process: Process, clock: VirtualClock, backend: Backend): Ports {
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
        this.deliver(() => ({
          kind: 'fetched',
          key: transfer.key,
          problem: this.#fetchProblem(transfer),
        }));
      });
    return {
      clock,
      store: {
        readTasks: (page, done) => {
          const stored = this.store.rows('closedTask').map(([, task]) => task);
          process.after(WRITE_MS, () => done(pageOf(stored, page)));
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
  }
}
