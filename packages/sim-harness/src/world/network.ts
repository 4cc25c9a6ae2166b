import type { Event, Links } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { LinkGraph } from './link-graph.ts';
import type { VirtualTime } from './virtual-time.ts';

export interface Endpoint {
  id: SiteId;
  links: Pick<Links, 'keepsAll' | 'allows'>;
  dispatch(event: Event): void;
}

/** Opens and closes the links between simulated gateways, and tells both ends. Subclasses carry the messages. */
export abstract class Network<Site extends Endpoint> {
  readonly graph = new LinkGraph<Site>();

  constructor(
    private readonly time: VirtualTime,
    private readonly dialMs: number,
  ) {}

  protected abstract canReach(from: Site, to: Site): boolean;

  dial(from: Site, to: Site): void {
    this.time.after(this.dialMs, () => {
      if (this.graph.has(from, to) || !from.links.allows(to.id)) return;
      const answers = this.canReach(from, to);
      if (answers) to.dispatch({ kind: 'called', site: from.id });
      // The site that is called may first have to close an idle link.
      this.time.after(0, () => {
        if (answers && to.links.allows(from.id)) this.connect(from, to);
        else from.dispatch({ kind: 'dial-failed', site: to.id, absence: answers ? 'full' : 'away' });
      });
    });
  }

  connect(one: Site, other: Site): void {
    if (this.graph.add(one, other)) notify('connected', one, other);
  }

  disconnect(one: Site, other: Site): void {
    if (this.graph.remove(one, other)) notify('disconnected', one, other);
  }
}

function notify(kind: 'connected' | 'disconnected', one: Endpoint, other: Endpoint): void {
  other.dispatch({ kind, site: one.id });
  one.dispatch({ kind, site: other.id });
}
