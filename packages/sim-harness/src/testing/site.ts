import {
  EasyScheduler,
  HOUR_MS,
  jobKey,
  OPEN_RULES,
  ScheduledBackend,
  StrideQueue,
  seededRandom,
  taskKey,
} from '@intertie/core';
import { FileCache } from '../world/file-cache.ts';
import { FilePort } from '../world/file-port.ts';
import { startGateway } from '../world/gateway.ts';
import { Machine } from '../world/machine.ts';
import { MemoryStore } from '../world/memory-store.ts';
import { Process } from '../world/process.ts';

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

/** Labels each task with what the tests ask about. */
class LabelledMachine extends Machine {
  start(launch) {
    const { key, attempt, needs } = launch;
    super.start(launch);
    Object.assign(this.tasks.get(key), { key, index: attempt.task, cpus: needs.cpus });
  }
}

/** One gateway with a store and a machine, both of which outlive its crashes. */
export class Site {
  store = new MemoryStore();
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
  /** With a `bandwidth`, the site has a cache for each origin, and counts the bytes that it fetches. */
  caches = new Map();
  fetchedBytes = 0;
  driver;
  #process;

  constructor(
    world,
    name,
    { cpus = 1, gpus = 0, slowness = 1, tickets = {}, platform = 'linux-x64', abi = {}, ...settings } = {},
  ) {
    Object.assign(this, { world, name, id: name, slowness, tickets });
    this.machine = new LabelledMachine(world.time, (launch) => this.#plan(launch));
    // Every site has its own idea of the date.
    this.skewMs = (name.charCodeAt(0) % 3) * HOUR_MS;
    this.node = { id: name, cpus, gpus, memoryBytes: 8 * GiB, platform, ...abi };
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

  get tables() {
    return this.store.tables;
  }

  set tables(tables) {
    this.store.tables = tables;
  }

  get tasks() {
    return this.machine.tasks;
  }

  get listener() {
    return this.machine.listener;
  }

  get links() {
    return this.gateway.links;
  }

  start() {
    const process = new Process(this.world.time);
    const queue = new StrideQueue(({ name, site }) => this.tickets[name ?? site] ?? 1);
    const scheduler = new EasyScheduler([this.node], queue, 'predictions');
    const { gateway, driver } = startGateway({
      time: process,
      wallOffsetMs: () => 1e12 + this.skewMs,
      settings: this.settings,
      strategies: this.settings.strategies,
      random: { ...seededRandom(this.world.seed + this.name.charCodeAt(0)), ...this.settings.draws },
      stored: this.store.load(),
      openBackend: (clock, onUpdate) => new ScheduledBackend(scheduler, this.machine, clock, onUpdate),
      ports: (clock, backend) => ({ clock, backend, ...this.#ports(process) }),
    });
    Object.assign(this, { gateway, driver });
    this.#process = process;
  }

  crash() {
    this.#process.isAlive = false;
    this.driver?.stop(new Error('crashed'));
    this.driver = undefined;
    this.machine.listener = undefined;
  }

  dispatch(event) {
    this.driver?.dispatch(event);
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
    this.world.runUntil(() => this.tables.get('closedJob')?.has(jobKey(job)));
    return this.read('closedJob', jobKey(job)).progress;
  }

  task(job, index = 1) {
    return this.read('closedTask', taskKey(job, index)) ?? this.read('openTask', taskKey(job, index));
  }

  /** Returns a site and a cause, such as "b completed", for each attempt that ran. */
  history(job, index = 1) {
    return this.task(job, index).history.map(({ site, outcome }) => `${site} ${outcome.cause}`);
  }

  peer(name) {
    return this.gateway.peerQueries.peers().find((peer) => peer.name === name);
  }

  read(table, key) {
    const text = this.tables.get(table)?.get(key);
    return text && JSON.parse(text);
  }

  count(table) {
    return this.store.count(table);
  }

  #ports(process) {
    const { world, store } = this;
    return {
      store: {
        write: (writes, done) => {
          const commit = store.prepare(writes);
          process.after(1, () => {
            commit();
            process.after(1, done);
          });
        },
        readTasks: (page, done) => {
          const tasks = store.readTasks(page);
          process.after(1, () => done(this.failsToRead ? undefined : tasks));
        },
      },
      network: {
        send: (to, message) => world.send(this.name, to, message),
        publish: (gossip) => world.publish(this.name, gossip),
        dial: (site) => world.dial(this, world[site]),
        hangUp: (site) => world.hangUp(this, world[site]),
      },
      files: this.settings.bandwidth
        ? this.#filePort(process)
        : {
            fetch: (transfer) => {
              this.transfers.push(transfer);
              process.after(5, () =>
                this.dispatch({ kind: 'fetched', key: transfer.key, problem: this.fetchProblem }),
              );
            },
            abandon: () => {},
          },
      notify: (notice) => this.notices.push(notice),
      halted: () => {},
    };
  }

  #filePort(process) {
    const { world, caches, settings } = this;
    const count = (bytes) => {
      this.fetchedBytes += bytes;
    };
    const newCache = () =>
      new FileCache(world.time, settings.cacheBytes ?? Infinity, settings.bandwidth, count);
    return new FilePort({
      self: this.name,
      after: (delayMs, action) => process.after(delayMs, action),
      cacheFor: (origin) => caches.set(origin, caches.get(origin) ?? newCache()).get(origin),
      guestInputs: () => this.gateway.fileAccess.guestInputs(),
      dispatch: (site, event) => world[site].dispatch(event),
    });
  }

  #plan(launch) {
    const [verb, seconds] = launch.command;
    const sinceMs = this.world.nowMs;
    this.launches.push(launch);
    this.runs.push(launch.attempt.task);
    const planned = {
      ...(verb === 'fail' ? { cause: 'exit-code', exitCode: 1 } : { cause: 'completed', exitCode: 0 }),
      detail: '',
      runtimeMs: seconds * 1000 * this.slowness,
    };
    // A test may set `spoil` while the task runs.
    const onEnd = (outcome) =>
      Object.assign(outcome, { runtimeMs: this.world.nowMs - sinceMs }, outcome === planned && this.spoil);
    return { delayMs: 0, outcome: planned, onEnd };
  }
}
