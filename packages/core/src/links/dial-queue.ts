import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { Members } from '../membership/members.ts';
import type { PeerTable } from '../sites/peer-table.ts';

const DIALS_PER_TURN = 2;

/** The members to dial, a few at a time, only to exchange adverts and terms with them. */
export class DialQueue {
  /** Members with an address that have never sent an advert, were away, or have yet to hear of their tags. */
  readonly #due = new Set<SiteId>();
  #round = 0;

  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly peers: PeerTable,
    private readonly hasTagsToSend: (site: SiteId) => boolean,
  ) {}

  get hasWork(): boolean {
    return this.#due.size > 0 || this.context.settings.dialsOut === true;
  }

  add(site: SiteId): void {
    if (this.#isWorthDialling(site)) this.#due.add(site);
  }

  take(dialable: readonly SiteId[]): SiteId[] {
    const sites = this.context.settings.dialsOut ? this.#rotation(dialable) : [];
    let left = DIALS_PER_TURN;
    for (const site of this.#due) {
      this.#due.delete(site);
      if (!this.#isWorthDialling(site)) continue;
      sites.push(site);
      if (--left === 0) break;
    }
    return sites;
  }

  #isWorthDialling(site: SiteId): boolean {
    if (!this.members.get(site)?.addresses.length) return false;
    const { profile, absence } = this.peers.get(site);
    return !profile || absence === 'away' || this.hasTagsToSend(site);
  }

  /** No one can dial a site that only dials out. So it dials one member with waiting tasks, and each member in turn. */
  #rotation(dialable: readonly SiteId[]): SiteId[] {
    const waiting = dialable.filter((site) => this.peers.get(site).load?.queueOpen === false);
    const turn = this.#round++;
    return [waiting, dialable].flatMap((sites) => sites[turn % sites.length] ?? []);
  }
}
