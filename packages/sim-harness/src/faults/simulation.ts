import { type Event, type Executor, type Launch, OPEN_RULES, type Ports } from '@intertie/core';
import type { AttemptId, Outcome, SiteId } from '@intertie/protocol';
import { Checker } from '../checker/checker.ts';
import { between, logUniform, pick, type Uniform, uniformFor } from '../util/seeds.ts';
import type { TaskPlan } from '../world/machine.ts';
import { VirtualTime } from '../world/virtual-time.ts';
import { FaultyNetwork, NO_MESSAGE_FAULTS } from './faulty-network.ts';
import { FaultySite } from './faulty-site.ts';
import { taskName } from './observations.ts';
import { drawSkewMs, injectRandomFault } from './random-faults.ts';
import { DETERMINISTIC, FILES, planRandomJob, submitProbe } from './random-jobs.ts';
import { FAULT_PHASE_MS, LEASE_MS, LONGEST_FAULT_MS, SETTLING_MS } from './timing.ts';

const SETTINGS = {
  tags: [],
  takesGuests: true,
  leaseMs: LEASE_MS,
  advertIntervalMs: 2_000,
  resultRetentionMs: 20 * LEASE_MS,
  resultBytes: 1_000,
};

/** A fault planted in every gateway, to show that the checker would catch it. */
export interface Bug {
  /** The kinds of fault that bring it out. The storm then has no others, so that a few seeds are enough. */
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

/** One small federation, with its jobs and its storm of faults all drawn from one seed. */
export class Simulation {
  readonly time = new VirtualTime();
  readonly uniform: Uniform;
  readonly network: FaultyNetwork;
  readonly checker: Checker;
  /** How often each fault and each ending came up, to show what a run has covered. */
  readonly coverage = new Map<string, number>();
  /** The sites that are due to be rolled back. Each has one snapshot at a time. */
  readonly snapshotted = new Set<FaultySite>();
  isInFaultPhase = true;

  constructor(
    seed: number,
    readonly bug: Bug = {},
  ) {
    this.uniform = uniformFor(seed, 'faults');
    this.network = new FaultyNetwork(this.time, this.uniform);
    for (const id of ['a', 'b', 'c', 'd'].slice(0, between(2, 4, this.uniform))) {
      this.network.sites.push(new FaultySite(id as SiteId, between(1, 3, this.uniform), SETTINGS, this));
    }
    this.checker = new Checker(Object.fromEntries(this.network.sites.map(({ id, cpus }) => [id, cpus])));
  }

  /** Returns the promises that were broken. */
  run(): string[] {
    const { sites } = this.network;
    for (const site of sites) {
      site.stepClock(drawSkewMs(this.uniform));
      site.start();
    }
    this.time.runTo(100);
    this.#runner();
    this.#healAll();
    this.#settle();
    this.#probeRolledBackSites();
    const stored = new Map(sites.flatMap((site) => site.endings()).map(({ task, state }) => [task, state]));
    this.checker.record({ kind: 'settled', leftovers: this.#leftovers(), stored });
    for (const state of stored.values()) this.count(`tasks ${state}`);
    return this.checker.violations;
  }

  /** A machine has given a task its CPUs. */
  begin(site: FaultySite, { key, attempt, supplier, needs, command }: Launch): TaskPlan {
    const origin = supplier.kind === 'site' ? supplier.site : site.id;
    this.checker.record({
      kind: 'started',
      site: site.id,
      task: taskName(origin, attempt),
      attempt: key,
      cpus: needs.cpus,
    });
    this.count(origin === site.id ? 'runs at home' : 'runs as a guest');
    const fails = this.uniform() < 0.1;
    if (fails) this.checker.record({ kind: 'spoiled', task: taskName(origin, attempt) });
    const outcome: Outcome = {
      ...(fails ? { cause: 'exit-code', exitCode: 1 } : { cause: 'completed', exitCode: 0 }),
      detail: `${key} at ${site.id}`,
      runtimeMs: Math.ceil(logUniform(50, 2 * LEASE_MS, this.uniform)),
      outputs: command[0] === DETERMINISTIC || this.uniform() < 0.5 ? FILES : undefined,
    };
    const onEnd = ({ cause, detail }: Outcome): void =>
      this.checker.record({
        kind: 'ended',
        attempt: key,
        result: cause === 'completed' ? detail : undefined,
      });
    return { delayMs: 0, outcome, onEnd };
  }

  /** During the storm, some transfers arrive damaged. */
  fetchProblem(origin: SiteId, attempt: AttemptId): string | undefined {
    if (!this.isInFaultPhase || this.uniform() >= 0.05) return undefined;
    this.checker.record({ kind: 'spoiled', task: taskName(origin, attempt) });
    return 'damaged';
  }

  count(what: string): void {
    this.coverage.set(what, (this.coverage.get(what) ?? 0) + 1);
  }

  #runner(): void {
    const { time, network, uniform } = this;
    const chance = (most: number): number => pick([0, most / 10, most], uniform);
    network.messageFaults = {
      loss: chance(0.3),
      repetition: chance(0.3),
      delay: chance(0.5),
      maxDelayMs: LONGEST_FAULT_MS,
    };
    for (let jobs = between(1, 3, uniform); jobs > 0; jobs--) planRandomJob(this);
    for (let faults = between(0, 10, uniform); faults > 0; faults--)
      time.after(between(0, FAULT_PHASE_MS, uniform), () => injectRandomFault(this));
    time.runTo(time.nowMs + FAULT_PHASE_MS);
    this.isInFaultPhase = false;
  }

  #healAll(): void {
    const { time, network } = this;
    network.messageFaults = NO_MESSAGE_FAULTS;
    network.heal();
    for (const site of network.sites) {
      site.failAfter(Number.POSITIVE_INFINITY);
      site.disk = 'has space';
      site.start();
    }
    // First let every delayed message arrive and every pause end: one of them may yet start something.
    time.runTo(time.nowMs + LONGEST_FAULT_MS);
    for (const site of network.sites) {
      site.request(({ administration }) => {
        administration.applyRules(OPEN_RULES);
        administration.resume();
      });
    }
  }

  /** Runs until no site holds anything, or for so long that it never will. */
  #settle(): void {
    const { time } = this;
    const endMs = time.nowMs + SETTLING_MS;
    do {
      for (const site of this.network.sites)
        site.request(({ suspensions }) => suspensions.confirm(suspensions.list()));
      time.runTo(time.nowMs + LEASE_MS);
    } while (time.nowMs < endMs && this.#leftovers().length > 0);
  }

  /** A site that was rolled back must be able to send work to each partner, and to get work from each. */
  #probeRolledBackSites(): void {
    const { sites } = this.network;
    const pairs = sites.flatMap((home) =>
      sites.flatMap((host) => (home !== host && home.rollbacks + host.rollbacks > 0 ? { home, host } : [])),
    );
    for (const { home, host } of pairs) submitProbe(this, home, host);
    if (pairs.length > 0) this.#settle();
  }

  #leftovers(): string[] {
    return this.network.sites.flatMap((site) => site.leftovers());
  }
}
