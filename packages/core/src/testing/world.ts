import { codecs } from '@intertie/protocol';
import TinyQueue from 'tinyqueue';
import { HOUR_MS } from '../util/time.ts';
import { Site } from './site.ts';

const LATENCY_MS = 10;
const GIVE_UP_MS = 6 * HOUR_MS;

function describe(message) {
  const tasks = (attempts) => attempts.map((attempt) => attempt.task).join();
  if (message.kind === 'offer') {
    const committed = message.tasks.every((task) => task.committed) ? '+commit' : '';
    return `offer${committed} ${tasks(message.tasks.map((task) => task.attempt))}`;
  }
  if (message.kind === 'report') {
    const status = ({ attempt, state }) =>
      [state.kind, attempt.task, state.cause ?? state.reason].filter(Boolean).join(' ');
    return message.statuses.map(status).join(', ');
  }
  return message.attempts && `${message.kind} ${tasks(message.attempts)}`;
}

/** A few gateways that all know each other, in virtual time, speaking through the real codecs. */
export class World {
  nowMs = 0;
  /** The hand-off messages, as a conversation. */
  transcript = [];
  /** Return false to lose a message, or a list of delays to repeat and reorder it. */
  tamper = () => true;
  #events = new TinyQueue([], (a, b) => a.atMs - b.atMs || a.order - b.order);
  #order = 0;
  #cut = new Set();

  /** `links` lists the pairs that have met, such as [['a', 'b']]. By default all have. */
  constructor(sites, seed = 1, links = undefined) {
    this.seed = seed;
    this.sites = Object.entries(sites).map(([name, options]) => new Site(this, name, options));
    for (const site of this.sites) {
      this[site.name] = site;
      const hasMet = ({ name }) =>
        links?.some((pair) => pair.includes(name) && pair.includes(site.name)) ?? true;
      for (const other of this.#others(site).filter(hasMet))
        site.request(({ members }) => members.admit(other.name, other.name, []));
    }
    for (const site of this.sites)
      for (const other of this.#others(site)) this.#tell(site, other, 'connected');
    this.run(500);
  }

  after(delayMs, action) {
    this.#events.push({ atMs: this.nowMs + Math.max(0, delayMs), order: this.#order++, action });
  }

  step() {
    const event = this.#events.pop();
    if (!event) throw new Error('nothing is left to happen');
    this.nowMs = event.atMs;
    event.action();
  }

  run(forMs) {
    let over = false;
    this.after(forMs, () => {
      over = true;
    });
    while (!over) this.step();
  }

  runUntil(condition) {
    const limitMs = this.nowMs + GIVE_UP_MS;
    while (!condition()) {
      if (this.nowMs > limitMs)
        throw new Error(`it never happened:\n${this.transcript.slice(-20).join('\n')}`);
      this.step();
    }
  }

  /** The conversation since the last call. */
  said() {
    return this.transcript.splice(0);
  }

  crash(site) {
    site.driver?.stop(new Error('crashed'));
    site.driver = undefined;
    for (const other of this.#others(site)) this.#tell(other, site, 'disconnected');
  }

  restart(site) {
    this.crash(site);
    site.start();
    for (const other of this.#others(site)) if (this.#linked(site, other)) this.heal(site, other);
  }

  cut(one, other) {
    this.#cut.add([one.name, other.name].sort().join());
    this.#tell(one, other, 'disconnected');
    this.#tell(other, one, 'disconnected');
  }

  heal(one, other) {
    this.#cut.delete([one.name, other.name].sort().join());
    if (!this.#linked(one, other)) return;
    this.#tell(one, other, 'connected');
    this.#tell(other, one, 'connected');
  }

  hangUp(one, other) {
    if (!this.#linked(one, other)) return;
    this.cut(one, other);
    this.after(LATENCY_MS, () => this.heal(one, other));
  }

  send(from, to, message) {
    if (!this.#linked(this[from], this[to])) return;
    const line = describe(message);
    if (line) this.transcript.push(`${from}>${to} ${line}`);
    const verdict = this.tamper(message, from, to);
    const bytes = codecs.peerMessage.encode(message);
    const { driver } = this[to];
    for (const delayMs of verdict === true ? [LATENCY_MS] : verdict || []) {
      this.after(delayMs, () =>
        driver.dispatch({ kind: 'message', from, message: codecs.peerMessage.decode(bytes) }),
      );
    }
  }

  publish(from, gossip) {
    for (const other of this.#others(this[from])) this.send(from, other.name, gossip);
  }

  #others(site) {
    return this.sites.filter((other) => other !== site);
  }

  #linked(one, other) {
    return one?.driver && other?.driver && !this.#cut.has([one.name, other.name].sort().join());
  }

  #tell(site, about, kind) {
    site.driver?.dispatch({ kind, site: about.name });
  }
}
