import {
  Driver,
  EasyScheduler,
  emptyRecords,
  Gateway,
  OPEN_RULES,
  OPEN_TABLES,
  ScheduledBackend,
  StrideQueue,
  seededRandom,
} from '../index.ts';
import { jobKey, taskKey } from '../jobs/job.ts';
import { pageOf } from '../jobs/task.ts';
import { HOUR_MS } from '../util/time.ts';

export const LEASE_MS = 10_000;
export const GiB = 2 ** 30;

/** `sleep N` takes N seconds, and `fail N` does too but exits with 1. */
export function jobSpec({ command = 'sleep 1', tasks = 1, needs = {}, work = {}, ...rest } = {}) {
  return {
    name: 'test',
    indices: [[1, tasks, 1]],
    retries: 0,
    atMostOnce: false,
    work: {
      owner: 'ada',
      command: command.split(' '),
      env: [],
      outputs: [],
      needs: { cpus: 1, memoryBytes: 0, gpus: 0, tags: [], ...needs },
      ...work,
    },
    ...rest,
  };
}

/** The open rules, with some changed. */
export function rulesWith({ guests, forwarding, ...rest } = {}) {
  return {
    ...OPEN_RULES,
    ...rest,
    guests: { ...OPEN_RULES.guests, ...guests },
    forwarding: { ...OPEN_RULES.forwarding, ...forwarding },
  };
}

/** One gateway with a store and a machine, both of which outlive its crashes. */
export class Site {
  tables = new Map();
  /** The index of each task that the machine began, in order. */
  runs = [];
  launches = [];
  /** Changes how tasks end here. */
  spoil;
  /** Set to make file transfers fail. */
  fetchProblem;
  /** Set to make reads of the store fail. */
  failsToRead;
  transfers = [];
  notices = [];
  tasks = new Map();
  driver;

  constructor(
    world,
    name,
    { cpus = 1, gpus = 0, slowness = 1, tickets = {}, platform = 'linux-x64', ...settings } = {},
  ) {
    Object.assign(this, { world, name, slowness, tickets });
    // Every site has its own idea of the date.
    this.skewMs = (name.charCodeAt(0) % 3) * HOUR_MS;
    this.node = { id: name, cpus, gpus, memoryBytes: 8 * GiB, platform };
    this.settings = {
      self: name,
      name,
      proofKey: Uint8Array.of(name.charCodeAt(0)),
      tags: [],
      takesGuests: true,
      leaseMs: LEASE_MS,
      advertIntervalMs: 100,
      resultRetentionMs: HOUR_MS,
      resultBytes: 100 * GiB,
      ...settings,
    };
    this.start();
  }

  start() {
    const { world } = this;
    // Every start has its own monotonic clock.
    const startedAtMs = world.nowMs;
    const now = () => ({ monotonicMs: world.nowMs - startedAtMs, wallMs: 1e12 + world.nowMs + this.skewMs });
    const later = (delayMs, action) => world.after(delayMs, () => this.driver === driver && action());
    let wakes = 0;
    const clock = {
      now,
      defer: (action) => later(0, action),
      wakeAt: (atMs) => {
        const wake = ++wakes;
        if (atMs === undefined) return;
        later(Math.ceil(atMs - now().monotonicMs), () => wake === wakes && driver.dispatch({ kind: 'wake' }));
      },
    };
    const queue = new StrideQueue(({ name, site }) => this.tickets[name ?? site] ?? 1);
    const backend = new ScheduledBackend(
      new EasyScheduler([this.node], queue, 'predictions'),
      this.#executor(),
      clock,
      (update) => driver.dispatch({ kind: 'backend', update }),
    );
    const stored = emptyRecords();
    for (const table of OPEN_TABLES) {
      for (const key of [...this.#table(table).keys()].sort()) stored[table].set(key, this.read(table, key));
    }
    const random = seededRandom(world.seed + this.name.charCodeAt(0));
    this.gateway = new Gateway({
      settings: this.settings,
      strategies: this.settings.strategies,
      random,
      now: now(),
      stored,
      capacity: backend.capacity(),
    });
    const driver = new Driver(this.gateway, {
      clock,
      backend,
      store: {
        write: (writes, done) => {
          const copies = writes.map(({ table, key, value }) => [table, key, JSON.stringify(value)]);
          later(1, () => {
            for (const [table, key, text] of copies) {
              if (text === undefined) this.#table(table).delete(key);
              else this.#table(table).set(key, text);
            }
            later(1, done);
          });
        },
        readTasks: (page, done) => {
          const stored = [...this.#table('closedTask').values()].map((text) => JSON.parse(text));
          later(1, () => done(this.failsToRead ? undefined : pageOf(stored, page)));
        },
      },
      network: {
        send: (to, message) => world.send(this.name, to, message),
        publish: (gossip) => world.publish(this.name, gossip),
        dial: (site) => world.dial(this, world[site]),
        hangUp: (site) => world.hangUp(this, world[site]),
      },
      files: {
        fetch: (transfer) => {
          this.transfers.push(transfer);
          later(5, () => driver.dispatch({ kind: 'fetched', key: transfer.key, problem: this.fetchProblem }));
        },
        abandon: () => {},
      },
      notify: (notice) => this.notices.push(notice),
      halted: () => {},
    });
    this.driver = driver;
  }

  /** Returns once the request is stored, as an API call does. */
  request(action) {
    let reply = null;
    this.driver.request(action, (answer) => {
      reply = answer;
    });
    this.world.runUntil(() => reply);
    return reply.value;
  }

  submit(options, taskInputs) {
    const result = this.request((gateway) => gateway.submit(jobSpec(options), taskInputs));
    if (result.kind === 'refused') throw new Error(result.reason);
    return result.job;
  }

  administer(action, ...args) {
    return this.request(({ administration, partners }) =>
      (action in partners ? partners : administration)[action](...args),
    );
  }

  cancel(job) {
    this.request((gateway) => gateway.cancel(job));
  }

  /** Runs the world until the job is over, and returns its progress. */
  finish(job) {
    this.world.runUntil(() => this.#table('closedJob').has(jobKey(job)));
    return this.read('closedJob', jobKey(job)).progress;
  }

  task(job, index = 1) {
    return this.read('closedTask', taskKey(job, index)) ?? this.read('openTask', taskKey(job, index));
  }

  /** "site cause" for each attempt that ran. */
  history(job, index = 1) {
    return this.task(job, index).history.map(({ site, outcome }) => `${site} ${outcome.cause}`);
  }

  peer(name) {
    return this.gateway.peerQueries.peers().find((peer) => peer.name === name);
  }

  read(table, key) {
    const text = this.#table(table).get(key);
    return text && JSON.parse(text);
  }

  count(table) {
    return this.#table(table).size;
  }

  #table(name) {
    if (!this.tables.has(name)) this.tables.set(name, new Map());
    return this.tables.get(name);
  }

  #executor() {
    const end = (key, outcome) => {
      const task = this.tasks.get(key);
      if (!task || task.outcome) return;
      task.outcome = { detail: '', runtimeMs: this.world.nowMs - task.sinceMs, ...outcome };
      if (this.driver) this.listener.ended(key, task.outcome);
    };
    return {
      recover: (live, uncollected, listener) => {
        this.listener = listener;
        const wanted = new Set([...live.map(({ key }) => key), ...uncollected]);
        for (const key of this.tasks.keys()) if (!wanted.has(key)) this.tasks.delete(key);
        const started = live.map(({ key }) => this.tasks.get(key)).filter(Boolean);
        listener.recovered(
          started.map(({ key, sinceMs }) => ({ key, elapsedMs: this.world.nowMs - sinceMs })),
        );
        for (const { key, outcome } of started) if (outcome) listener.ended(key, outcome);
      },
      start: (launch) => {
        const { key, command, attempt, needs } = launch;
        this.launches.push(launch);
        this.runs.push(attempt.task);
        this.tasks.set(key, { key, index: attempt.task, cpus: needs.cpus, sinceMs: this.world.nowMs });
        this.listener.started(key);
        const natural =
          command[0] === 'fail' ? { cause: 'exit-code', exitCode: 1 } : { cause: 'completed', exitCode: 0 };
        this.world.after(command[1] * 1000 * this.slowness, () => end(key, { ...natural, ...this.spoil }));
      },
      kill: (key) => this.world.after(1, () => end(key, { cause: 'cancelled' })),
      forget: (key) => this.tasks.delete(key),
    };
  }
}
