import {
  type AttemptKey,
  type Backend,
  Driver,
  type Event,
  Gateway,
  type Ports,
  ScheduledBackend,
  type Settings,
  SpoolGuard,
  seededRandom,
  type Transfer,
} from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { Machine, nodeOf, schedulerOf } from '../world/machine.ts';
import { VirtualClock } from '../world/virtual-clock.ts';
import { type Fullness, onDisk } from './disk.ts';
import { MemoryStore } from './memory-store.ts';
import { Process } from './process.ts';
import type { Trial } from './trial.ts';
import { type Ending, endingsIn, placementsIn } from './witness.ts';

const WRITE_MS = 4;
/** A service manager starts a gateway again after its store has failed. */
const RESTART_MS = 1_000;
const FETCH_MS = 200;
const EPOCH_WALL_MS = 1.7e12;

/** A gateway that can die at any step, with the store and the machine that outlive it. */
export class FaultySite {
  readonly store = new MemoryStore();
  readonly machine: Machine;
  disk: Fullness = 'roomy';
  #running: { process: Process; driver: Driver; clock: VirtualClock } | undefined;
  /** Counts down the steps of its batches: before a write, after it, and before each effect. */
  #stepsToLive = Number.POSITIVE_INFINITY;
  #wallOffsetMs = EPOCH_WALL_MS;

  constructor(
    readonly id: SiteId,
    readonly cpus: number,
    private readonly settings: Omit<Settings, 'self' | 'name'>,
    private readonly trial: Trial,
  ) {
    this.machine = new Machine(trial.time, (launch) => trial.begin(this, launch));
  }

  get isUp(): boolean {
    return this.#running !== undefined;
  }

  start(): void {
    if (this.#running) return;
    const { trial } = this;
    const process = new Process(trial.time);
    const clock = new VirtualClock(process, () => driver.dispatch({ kind: 'wake' }));
    clock.wallOffsetMs = this.#wallOffsetMs;
    const backend = new ScheduledBackend(schedulerOf(this.cpus), this.#executor(process), clock, (update) =>
      driver.dispatch({ kind: 'backend', update }),
    );
    const gateway = new Gateway({
      settings: { ...this.settings, self: this.id, name: this.id },
      random: seededRandom(Math.floor(trial.uniform() * 2 ** 32)),
      now: clock.now(),
      stored: this.store.load(),
      capacity: backend.capacity(),
    });
    // The members are admitted again at each start, since a crash may have come before they were stored.
    for (const { id } of trial.network.sites) if (id !== this.id) gateway.members.admit(id, id, []);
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

  crashAfter(steps: number): void {
    this.#stepsToLive = steps;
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

  #executor(process: Process): SpoolGuard {
    const isFull = (): boolean => this.disk !== 'roomy';
    const machine = onDisk(this.machine, isFull, process);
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
        if (process.isAlive && this.#stepsToLive-- <= 0) this.crash();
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
          problem: this.trial.fetchProblem(
            transfer.purpose === 'inputs' ? transfer.from : this.id,
            transfer.attempt,
          ),
        }));
      });
    return {
      clock,
      store: {
        write: (writes, done) => {
          if (this.disk === 'spool and store full') {
            process.after(WRITE_MS, () => done(new Error('the disk is full')));
            return;
          }
          const commit = this.store.prepare(writes);
          const durable = (): void => {
            for (const write of commit()) {
              for (const seen of [...placementsIn(this.id, write), ...endingsIn(this.id, write)])
                this.trial.checker.see(seen);
            }
            process.after(WRITE_MS, step(done));
          };
          process.after(WRITE_MS, step(durable));
        },
      },
      network: {
        send: step((to, message) => network.send(this, to, message)),
        publish: step((gossip) => network.publish(this, gossip)),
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
      notify: () => undefined,
      halted: () => {
        this.crash();
        this.trial.time.after(RESTART_MS, () => this.start());
      },
    };
  }
}
