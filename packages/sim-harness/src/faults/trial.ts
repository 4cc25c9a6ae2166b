import {
  type Administration,
  type Event,
  type Executor,
  type JobSpec,
  type Launch,
  OPEN_RULES,
  type Ports,
} from '@intertie/core';
import type { AttemptId, Outcome, SiteId } from '@intertie/protocol';
import { Checker } from '../checker/checker.ts';
import { logUniform, pick, type Uniform, uniformFor } from '../seeds.ts';
import type { Fate } from '../world/machine.ts';
import { VirtualTime } from '../world/virtual-time.ts';
import { CALM, FaultyNetwork } from './faulty-network.ts';
import { FaultySite } from './faulty-site.ts';
import { taskName } from './witness.ts';

const LEASE_MS = 5_000;
const STORM_MS = 4 * LEASE_MS;
/** Far more than any task, lease, back-off and audit add up to. */
const SETTLING_MS = 200 * LEASE_MS;
const FILES = { manifest: { hash: 'f'.repeat(64), bytes: 1 }, bytes: 1 };
const DETERMINISTIC = 'deterministic';
const SETTINGS = {
  ...{ tags: [], takesGuests: true, leaseMs: LEASE_MS, advertIntervalMs: 2_000 },
  ...{ resultRetentionMs: 20 * LEASE_MS, resultBytes: 1_000 },
};

/** A fault planted in every gateway, to show that the checker would catch it. */
export interface Bug {
  ports?(ports: Ports, site: FaultySite): Ports;
  event?(event: Event, site: FaultySite): Event;
  executor?(executor: Executor, site: FaultySite): Executor;
  ignoresFullSpool?: boolean;
}

/** One small federation, with its jobs and its storm of faults all drawn from one seed. */
export class Trial {
  readonly time = new VirtualTime();
  readonly uniform: Uniform;
  readonly network: FaultyNetwork;
  readonly checker: Checker;
  /** How often each fault and each ending came up, to show what a run has covered. */
  readonly tally = new Map<string, number>();
  #storming = true;

  constructor(
    seed: number,
    readonly bug: Bug = {},
  ) {
    this.uniform = uniformFor(seed, 'faults');
    this.network = new FaultyNetwork(this.time, this.uniform);
    for (const id of ['a', 'b', 'c', 'd'].slice(0, this.#between(2, 4))) {
      this.network.sites.push(new FaultySite(id as SiteId, this.#between(1, 3), SETTINGS, this));
    }
    this.checker = new Checker(Object.fromEntries(this.network.sites.map(({ id, cpus }) => [id, cpus])));
  }

  /** Returns the promises that were broken. */
  run(): string[] {
    const { time, network, checker } = this;
    const { sites } = network;
    for (const site of sites) {
      site.stepClock(this.#between(-3_600_000, 3_600_000));
      site.start();
    }
    time.runTo(100);
    const chance = (most: number): number => pick([0, most / 10, most], this.uniform);
    network.weather = {
      loss: chance(0.3),
      repetition: chance(0.3),
      delay: chance(0.5),
      maxDelayMs: 3 * LEASE_MS,
    };
    for (let jobs = this.#between(1, 3); jobs > 0; jobs--) this.#planJob();
    for (let faults = this.#between(0, 10); faults > 0; faults--)
      time.after(this.#between(0, STORM_MS), () => this.#strike());
    time.runTo(time.nowMs + STORM_MS);

    this.#storming = false;
    network.weather = CALM;
    network.mend();
    for (const site of sites) {
      site.crashAfter(Number.POSITIVE_INFINITY);
      site.disk = 'roomy';
      site.start();
    }
    const leftovers = (): string[] => sites.flatMap((site) => site.leftovers());
    // First let every delayed message arrive and every pause end: one of them may yet start something.
    time.runTo(time.nowMs + 3 * LEASE_MS);
    for (const site of sites) {
      this.#administer(site, (administration) => {
        administration.applyRules(OPEN_RULES);
        administration.resume();
      });
    }
    for (const endMs = time.nowMs + SETTLING_MS; time.nowMs < endMs && leftovers().length > 0; )
      time.runTo(time.nowMs + LEASE_MS);
    const stored = new Map(sites.flatMap((site) => site.endings()).map(({ task, state }) => [task, state]));
    checker.see({ kind: 'settled', leftovers: leftovers(), stored });
    for (const state of stored.values()) this.count(`tasks ${state}`);
    return checker.violations;
  }

  /** A machine has given a task its CPUs. */
  begin(site: FaultySite, { key, attempt, supplier, needs, command }: Launch): Fate {
    const origin = supplier.kind === 'site' ? supplier.site : site.id;
    this.checker.see({
      kind: 'started',
      site: site.id,
      task: taskName(origin, attempt),
      attempt: key,
      cpus: needs.cpus,
    });
    this.count(origin === site.id ? 'runs at home' : 'runs as a guest');
    const fails = this.uniform() < 0.1;
    if (fails) this.checker.see({ kind: 'spoiled', task: taskName(origin, attempt) });
    const outcome: Outcome = {
      ...(fails ? { cause: 'exit-code', exitCode: 1 } : { cause: 'completed', exitCode: 0 }),
      detail: `${key} at ${site.id}`,
      runtimeMs: Math.ceil(logUniform(50, 2 * LEASE_MS, this.uniform)),
      outputs: command[0] === DETERMINISTIC || this.uniform() < 0.5 ? FILES : undefined,
    };
    const onEnd = ({ cause, detail }: Outcome): void =>
      this.checker.see({ kind: 'ended', attempt: key, result: cause === 'completed' ? detail : undefined });
    return { delayMs: 0, outcome, onEnd };
  }

  fetchProblem(origin: SiteId, attempt: AttemptId): string | undefined {
    if (!this.#storming || this.uniform() >= 0.05) return undefined;
    this.checker.see({ kind: 'spoiled', task: taskName(origin, attempt) });
    return 'damaged';
  }

  count(what: string): void {
    this.tally.set(what, (this.tally.get(what) ?? 0) + 1);
  }

  #planJob(): void {
    const { sites } = this.network;
    const home = pick(sites, this.uniform);
    const [count, atMostOnce] = [this.#between(1, 8), this.uniform() < 0.5];
    const needs = { cpus: pick([1, 1, 2], this.uniform), memoryBytes: 0, gpus: 0, tags: [] };
    const verified = !atMostOnce && this.uniform() < 0.3;
    const spec: JobSpec = {
      name: 'job',
      work: {
        owner: 'user',
        command: [verified ? DETERMINISTIC : 'task'],
        env: [],
        outputs: [],
        needs,
        inputs: this.uniform() < 0.5 ? FILES : undefined,
      },
      indices: [[1, count, 1]],
      concurrency: this.uniform() < 0.2 ? 2 : undefined,
      sites: this.uniform() < 0.3 ? sites.filter((site) => site !== home).map(({ id }) => id) : undefined,
      retries: atMostOnce ? 0 : this.#between(0, 1),
      atMostOnce,
      verify: verified ? 0.99 : undefined,
    };
    const submit = (): void =>
      home.request(
        (gateway) => gateway.submit(spec),
        (result) => {
          if (result.kind === 'refused') return;
          const tasks = Array.from({ length: count }, (_, at) =>
            taskName(home.id, { job: result.job, task: at + 1 }),
          );
          this.checker.see({ kind: 'acknowledged', tasks, atMostOnce, leastSites: verified ? 2 : undefined });
          if (this.uniform() < 0.15)
            this.time.after(this.#between(0, LEASE_MS), () => this.#cancel(home, result.job, tasks));
        },
      );
    this.time.after(this.#between(0, STORM_MS / 2), () => {
      // The steps just after a submission are the busiest, and a crash at a random moment would miss them.
      if (this.uniform() < 0.3) this.#crashSoon(pick(sites, this.uniform));
      submit();
    });
  }

  #cancel(home: FaultySite, job: number, tasks: string[]): void {
    this.checker.see({ kind: 'cancel-asked', tasks });
    home.request(
      (gateway) => gateway.cancel(job),
      () => undefined,
    );
  }

  #strike(): void {
    const { network, time } = this;
    const [site, other] = [pick(network.sites, this.uniform), pick(network.sites, this.uniform)];
    const forMs = Math.ceil(logUniform(100, 3 * LEASE_MS, this.uniform));
    const faults = {
      crashes: () => this.#crashSoon(site),
      reboots: () => {
        site.crash();
        site.machine.reboot();
        time.after(forMs, () => site.start());
      },
      'full disks': () => {
        site.disk = pick(['spool full', 'spool and store full'] as const, this.uniform);
        time.after(forMs, () => {
          site.disk = 'roomy';
        });
      },
      echoes: () => network.echo(20),
      pauses: () => site.pause(forMs),
      'clock steps': () => site.stepClock(this.#between(-3_600_000, 3_600_000)),
      drains: () => {
        const [drain, evict] = [pick(['guests', 'all'] as const, this.uniform), this.uniform() < 0.5];
        this.#administer(site, (administration) => administration.drain(drain, evict));
        time.after(forMs, () => this.#administer(site, (administration) => administration.resume()));
      },
      caps: () => {
        // Never below a task's width, which could rightly leave --verify with too few sites.
        const each = { cpus: 2, rate: { tasks: this.#between(1, 3), perMs: LEASE_MS } };
        const rules = { ...OPEN_RULES, guests: { ...OPEN_RULES.guests, each } };
        this.#administer(site, (administration) => administration.applyRules(rules));
      },
      partitions: () => network.cut(site, other),
      'one-way partitions': () => network.deafen(site, other),
    };
    const [name, strike] = pick(Object.entries(faults), this.uniform);
    if (name.endsWith('partitions')) time.after(forMs, () => network.mend());
    if (name !== 'crashes') this.count(name);
    strike();
  }

  #administer(site: FaultySite, action: (administration: Administration) => void): void {
    site.request(
      ({ administration }) => action(administration),
      () => undefined,
    );
  }

  #crashSoon(site: FaultySite): void {
    site.crashAfter(this.#between(0, 12));
    this.time.after(Math.ceil(logUniform(100, 3 * LEASE_MS, this.uniform)), () => site.start());
  }

  #between(low: number, high: number): number {
    return low + Math.floor(this.uniform() * (high - low + 1));
  }
}
