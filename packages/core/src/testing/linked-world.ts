import { World } from './world.ts';

const DIAL_MS = 50;
const pair = (one, other) => [one.name, other.name].sort().join();

/** A world with more sites than links: a link exists only once it has been dialled, and gossip goes only over links. */
export class LinkedWorld extends World {
  /** Each dial, as "a>b". */
  dials = [];
  mostLinks = 0;
  #links = new Set();
  #blocked = new Set();

  constructor(sites, seed = 1) {
    super(sites, seed, []);
    for (const site of this.sites)
      site.driver.request(
        ({ members }) => {
          for (const { name, settings } of this.sites)
            if (name !== site.name) members.admit(name, name, settings.dialsOut ? [] : ['/dns/host/tcp/1']);
        },
        () => {},
      );
    this.run(10_000);
  }

  linksOf(site) {
    return this.sites.filter((other) => this.#links.has(pair(site, other)));
  }

  reachedFrom(start) {
    const reached = new Set([start]);
    for (const site of reached) for (const other of this.linksOf(site)) reached.add(other);
    return reached;
  }

  dial(from, to) {
    this.dials.push(`${from.name}>${to.name}`);
    const { driver } = from;
    this.after(DIAL_MS, () => {
      if (from.driver !== driver || this.#links.has(pair(from, to))) return;
      const answers = to.driver && !this.#blocked.has(pair(from, to)) && this.#hasWay(from, to);
      if (answers) to.driver.dispatch({ kind: 'called', site: from.name });
      this.after(5, () => {
        if (answers && to.driver && to.gateway.links.allows(from.name)) this.#connect(from, to);
        else driver.dispatch({ kind: 'dial-failed', site: to.name, absence: answers ? 'full' : 'away' });
      });
    });
  }

  hangUp(one, other) {
    if (this.#links.delete(pair(one, other))) this.#tellBoth(one, other, 'disconnected');
  }

  cut(one, other) {
    this.#blocked.add(pair(one, other));
    this.hangUp(one, other);
  }

  heal(one, other) {
    this.#blocked.delete(pair(one, other));
  }

  crash(site) {
    site.driver?.stop(new Error('crashed'));
    site.driver = undefined;
    for (const other of this.linksOf(site)) this.hangUp(site, other);
  }

  send(from, to, message) {
    if (#links in this && this.#links.has(pair(this[from], this[to]))) super.send(from, to, message);
  }

  publish(from, gossip) {
    if (!(#links in this)) return;
    for (const { name } of this.reachedFrom(this[from])) if (name !== from) super.send(from, name, gossip);
  }

  #hasWay(from, to) {
    const isCommonRelay = (site) => site.settings.relays && this.#links.has(pair(site, to));
    return !to.settings.dialsOut || this.linksOf(from).some(isCommonRelay);
  }

  #connect(one, other) {
    if (!one.driver || this.#links.has(pair(one, other))) return;
    this.#links.add(pair(one, other));
    this.mostLinks = Math.max(this.mostLinks, this.linksOf(one).length, this.linksOf(other).length);
    this.#tellBoth(one, other, 'connected');
    for (const [from, to] of [
      [one, other],
      [other, one],
    ])
      if (from.settings.relays)
        this.send(from.name, to.name, { kind: 'hello', addresses: ['/ip4/127.0.0.1/tcp/1'], relays: true });
  }

  #tellBoth(one, other, kind) {
    one.driver?.dispatch({ kind, site: other.name });
    other.driver?.dispatch({ kind, site: one.name });
  }
}
