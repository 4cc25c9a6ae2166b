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
import { VirtualClock } from '../world/virtual-clock.ts';
import { type Fullness, onDisk } from './disk.ts';
import { MemoryStore } from './memory-store.ts';
import { Process } from './process.ts';
import { Spool } from './spool.ts';
import type { Trial } from './trial.ts';
import { type Ending, endingsIn, placementsIn } from './witness.ts';

const WRITE_MS = 3;
/** How long the kernel leaves a write that nobody syncs. */
const WRITE_BACK_MS = 1_000;
/** A service manager starts a gateway again after its store has failed. */
const RESTART_MS = 1_000;
const FETCH_MS = 200;
const EPOCH_WALL_MS = 1.7e12;

export type Death = 'crash' | 'cutPower';

/** A gateway that can die at any step, with the store and the machine that outlive it. */
export class FaultySite {
  readonly store = new MemoryStore();
  readonly machine: Machine;
  readonly spool: Spool;
  disk: Fullness = 'roomy';
  rollbacks = 0;
  /** Batches that have been written and not synced. They outlast a crash, but not a power cut. */
  #unsynced: (() => Write[])[] = [];
  #running: { process: Process; driver: Driver; clock: VirtualClock } | undefined;
  /** Counts down the steps of its batches: before a write, before its sync, after that, and before each effect. */
  #stepsToLive = Number.POSITIVE_INFINITY;
  #death: Death = 'crash';
  #wallOffsetMs = EPOCH_WALL_MS;

  constructor(
    readonly id: SiteId,
    readonly cpus: number,
    private readonly settings: Omit<Settings, 'self' | 'name'>,
    private readonly trial: Trial,
  ) {
    this.machine = new Machine(trial.time, (launch) => trial.begin(this, launch));
    this.spool = new Spool(this.machine);
  }

  get isUp(): boolean {
    return this.#running !== undefined;
  }

  start(): void {
    if (this.#running) return;
    const { trial } = this;
    // LevelDB syncs what it recovers from its log.
    this.#sync();
    trial.checker.see({ kind: 'gateway-started', site: this.id });
    const process = new Process(trial.time);
    const clock = new VirtualClock(process, () => driver.dispatch({ kind: 'wake' }));
    clock.wallOffsetMs = this.#wallOffsetMs;
    const backend = new ScheduledBackend(schedulerOf(this.cpus), this.#executor(process), clock, (update) =>
      driver.dispatch({ kind: 'backend', update }),
    );
    const gateway = new Gateway({
      settings: { ...this.settings, self: this.id, name: this.id, proofKey: Buffer.from(this.id) },
      random: seededRandom(Math.floor(trial.uniform() * 2 ** 32)),
      now: clock.now(),
      stored: this.store.load(),
      capacity: backend.capacity(),
    });
    // The members are admitted again at each start, since a crash may have come before they were stored.
    for (const { id } of trial.network.sites)
      if (id !== this.id && !gateway.members.get(id)) gateway.members.admit(id, id, []);
    const ports = this.#ports(process, clock, backend);
    const driver: Driver = new Driver(gateway, trial.bug.ports?.(ports, this) ?? ports);
    this.#running = { process, driver, clock };
    trial.network.review();
  }

  crash(): void {
    if (this.#running) this.trial.count('crashes');
    this.#running?.process.kill();
    this.#running?.driver.stop(new Error('crashed'));
    this.#running = undefined;
    this.#stepsToLive = Number.POSITIVE_INFINITY;
    this.machine.detach();
    this.trial.network.review();
  }

  cutPower(): void {
    const { trial } = this;
    trial.count('power cuts');
    this.crash();
    this.#unsynced = [];
    const writtenBack = trial.uniform() < 0.5 ? 0 : trial.uniform();
    this.spool.cutPower(() => trial.uniform() < writtenBack, trial.bug.trustsExitCodes);
  }

  dieAfter(steps: number, death: Death = 'crash'): void {
    this.#stepsToLive = steps;
    this.#death = death;
  }

  /** Copies the site's directory, and returns what stops the site and puts that copy in its place. */
  snapshot(): () => void {
    const { checker } = this.trial;
    const [restoreStore, records] = [this.store.snapshot(), this.machine.records()];
    const lastJob = this.store.rows('counters')[0]?.[1].lastJob ?? 0;
    checker.see({ kind: 'snapshot', site: this.id, lastJob });
    return () => {
      this.crash();
      this.#unsynced = [];
      restoreStore();
      this.machine.reboot(records);
      this.rollbacks++;
      checker.see({ kind: 'rolled-back', site: this.id });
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
      running.driver.dispatch(this.trial.bug.event?.(event(), this) ?? event()),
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
        this.trial.checker.see(seen);
    }
  }

  #fetchProblem({ purpose, from, attempt }: Transfer): string | undefined {
    if (purpose === 'inputs') return this.trial.fetchProblem(from, attempt);
    const isDamaged = this.trial.network.site(from).spool.damaged.has(attemptKey(this.id, attempt));
    return isDamaged ? 'cut short' : this.trial.fetchProblem(this.id, attempt);
  }

  #executor(process: Process): SpoolGuard {
    const isFull = (): boolean => this.disk !== 'roomy';
    const machine = onDisk(this.spool.executor, isFull, process);
    const node = nodeOf(this.cpus);
    return new SpoolGuard(this.trial.bug.executor?.(machine, this) ?? machine, node, (afterMs, answer) =>
      process.after(afterMs, () => answer(!isFull() || this.trial.bug.ignoresFullSpool === true)),
    );
  }

  #ports(process: Process, clock: VirtualClock, backend: Backend): Ports {
    const { network } = this.trial;
    /** Makes the action a step before which the gateway may crash. */
    const step =
      <Arguments extends unknown[]>(action: (...values: Arguments) => void) =>
      (...values: Arguments): void => {
        if (process.isAlive && this.#stepsToLive-- <= 0) this[this.#death]();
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
            if (this.trial.bug.syncsLate) this.trial.time.after(WRITE_BACK_MS, () => this.#sync());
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
        this.trial.count('roll-backs noticed');
        this.trial.checker.see({ kind: 'noticed-roll-back', site: this.id });
      },
      halted: () => {
        this.crash();
        this.trial.time.after(RESTART_MS, () => this.start());
      },
    };
  }
}
