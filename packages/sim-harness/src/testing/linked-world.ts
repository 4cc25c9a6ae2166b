import { World } from './world.ts';

/** A world with more sites than links: a link exists only once it has been dialled, and gossip goes only over links. */
export class LinkedWorld extends World {
  /** Each dial, as "a>b". */
  dials = [];
  mostLinks = 0;

  constructor(sites, seed = 1) {
    super(sites, seed, []);
    for (const site of this.sites)
      site.driver.request(
        ({ members }) => {
          for (const { name, settings } of this.others(site))
            members.admit(name, name, settings.dialsOut ? [] : ['/dns/host/tcp/1']);
        },
        () => {},
      );
    this.run(10_000);
  }

  reachedFrom(start) {
    return this.graph.reachedFrom(start);
  }

  dial(from, to) {
    this.dials.push(`${from.name}>${to.name}`);
    super.dial(from, to);
  }

  /** The gateways dial for themselves. */
  redial() {}

  canReach(from, to) {
    const isCommonRelay = (site) => site.settings.relays && this.graph.has(site, to);
    return super.canReach(from, to) && (!to.settings.dialsOut || this.linksOf(from).some(isCommonRelay));
  }

  connect(one, other) {
    if (this.graph.has(one, other) || !super.canReach(one, other)) return;
    super.connect(one, other);
    this.mostLinks = Math.max(this.mostLinks, this.linksOf(one).length, this.linksOf(other).length);
    for (const [from, to] of [
      [one, other],
      [other, one],
    ])
      if (from.settings.relays)
        this.send(from.name, to.name, { kind: 'hello', addresses: ['/ip4/127.0.0.1/tcp/1'], relays: true });
  }

  publish(from, gossip) {
    for (const to of this.reachedFrom(this[from])) if (to.name !== from) this.deliver(from, to.name, gossip);
  }
}
