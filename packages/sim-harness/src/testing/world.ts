import { HOUR_MS } from '@intertie/core';
import { codecs } from '@intertie/protocol';
import { Network } from '../world/network.ts';
import { VirtualTime } from '../world/virtual-time.ts';
import { Site } from './site.ts';

const LATENCY_MS = 10;
const DIAL_MS = 50;
const GIVE_UP_MS = 6 * HOUR_MS;

const pairOf = (one, other) => [one.name, other.name].sort().join();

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
  if (message.kind === 'prefetch')
    return `prefetch ${message.requests.map(({ checkOnly }) => (checkOnly ? 'check' : 'download')).join() || 'nothing'}`;
  if (message.kind === 'prefetched') return `prefetched ${message.answer.reason ?? message.answer.kind}`;
  return message.attempts && `${message.kind} ${tasks(message.attempts)}`;
}

/** A few gateways that all know each other, in virtual time, speaking through the real codecs. */
export class World extends Network {
  /** The hand-off messages, as a conversation. */
  transcript = [];
  /** Return false to lose a message, or a list of delays to repeat and reorder it. */
  tamper = () => true;
  #cut = new Set();

  /** `links` lists the pairs that have met, such as [['a', 'b']]. By default all have. */
  constructor(sites, seed = 1, links = undefined) {
    const time = new VirtualTime();
    super(time, DIAL_MS);
    this.seed = seed;
    this.sites = Object.entries(sites).map(([name, options]) => new Site(this, name, options));
    for (const site of this.sites) {
      this[site.name] = site;
      const hasMet = ({ name }) =>
        links?.some((pair) => pair.includes(name) && pair.includes(site.name)) ?? true;
      for (const other of this.others(site).filter(hasMet))
        site.request(({ members }) => members.admit(other.name, other.name, []));
    }
    for (const site of this.sites)
      for (const other of this.others(site)) if (site.name < other.name) this.redial(site, other);
    this.run(500);
  }

  get nowMs() {
    return this.time.nowMs;
  }

  after(delayMs, action) {
    this.time.after(delayMs, action);
  }

  step() {
    this.time.step();
  }

  run(forMs) {
    this.time.runTo(this.nowMs + forMs);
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
    site.crash();
    for (const other of this.linksOf(site)) this.disconnect(site, other);
  }

  restart(site) {
    this.crash(site);
    site.start();
    for (const other of this.others(site)) this.redial(site, other);
  }

  cut(one, other) {
    this.#cut.add(pairOf(one, other));
    this.disconnect(one, other);
  }

  heal(one, other) {
    this.#cut.delete(pairOf(one, other));
    this.redial(one, other);
  }

  hangUp(one, other) {
    if (!this.graph.has(one, other)) return;
    this.disconnect(one, other);
    this.after(LATENCY_MS, () => this.redial(one, other));
  }

  /** While the members are few, the network keeps every pair linked. Both ends are told of the new link. */
  redial(one, other) {
    if (!this.canReach(one, other)) return;
    this.graph.remove(one, other);
    this.connect(one, other);
  }

  canReach(from, to) {
    return Boolean(from.driver && to.driver) && !this.#cut.has(pairOf(from, to));
  }

  linksOf(site) {
    return this.sites.filter((other) => this.graph.has(site, other));
  }

  others(site) {
    return this.sites.filter((other) => other !== site);
  }

  send(from, to, message) {
    if (this.graph.has(this[from], this[to])) this.deliver(from, to, message);
  }

  publish(from, gossip) {
    for (const other of this.linksOf(this[from])) this.send(from, other.name, gossip);
  }

  deliver(from, to, message) {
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
}
