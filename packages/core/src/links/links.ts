import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { Members } from '../membership/members.ts';
import type { Absence, PeerTable } from '../sites/peer-table.ts';
import { DialQueue } from './dial-queue.ts';
import { LinkTable, type Purpose } from './link-table.ts';
import { Neighbours } from './neighbours.ts';
import { RedialBackoff } from './redial-backoff.ts';

const MAX_DIALS_AT_ONCE = 8;
/** A direct dial and a relayed one may each take ten seconds to fail. */
const OPENING_TIMEOUT_MS = 30_000;
/** How long a link that we opened may stay idle. */
const IDLE_MS = { adverts: 3_000, other: 120_000 };
const UPKEEP_INTERVAL_MS = 5_000;

/** What `Links` needs from the hand-off. Here a partner is a site with which we have attempts in progress. */
export interface Partners {
  /** Whether either site has attempts at the other. */
  has(site: SiteId): boolean;
  all(): SiteId[];
  onDown(site: SiteId): void;
  /** Whether a member has yet to hear which tags are kept for it. Gossip does not carry those. */
  hasTagsToSend(site: SiteId): boolean;
}

/**
 * Decides which members to be linked to. If all members fit the limit on links, the network links to all of them by
 * itself. Otherwise we link to a few neighbours for gossip, to partners, and to sites that waiting tasks may use.
 */
export class Links {
  readonly #table: LinkTable;
  readonly #redials: RedialBackoff;
  readonly #dialQueue: DialQueue;
  readonly #neighbours: Neighbours;
  /** Sites that have no link and may be partners. `review` dials those that are. */
  readonly #unlinkedPartners = new Set<SiteId>();
  #membersRevision = -1;
  #isReviewDue = false;

  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly peers: PeerTable,
    private readonly partners: Partners,
  ) {
    this.#table = new LinkTable(context, (site) => this.#isNeeded(site));
    this.#redials = new RedialBackoff(context, peers, (site) => this.#onBackoffEnded(site));
    this.#dialQueue = new DialQueue(context, members, peers, (site) => partners.hasTagsToSend(site));
    this.#neighbours = new Neighbours(context, members, peers, this.#table.bound);
  }

  get keepsAll(): boolean {
    return this.members.sites.length - 1 <= this.#table.bound;
  }

  get upCount(): number {
    return this.#table.count(({ up }) => up);
  }

  get canDial(): boolean {
    return (
      this.#table.count(({ up, weDialled }) => weDialled && !up) < MAX_DIALS_AT_ONCE &&
      !!this.#table.roomFor('wanted')
    );
  }

  /** Whether the network may accept this site: its link is up, or a slot is kept for it. */
  allows(site: SiteId): boolean {
    return this.keepsAll || this.#table.slots.has(site);
  }

  isUp(site: SiteId): boolean {
    return this.peers.get(site).connected;
  }

  /** Whether the site has no link only because links are limited, and is not known to be down. */
  isOnStandby(site: SiteId): boolean {
    const { connected, absence } = this.peers.get(site);
    return !connected && (absence === 'full' || (!absence && !this.keepsAll));
  }

  isNeighbour(site: SiteId): boolean {
    return this.#neighbours.chosen.includes(site);
  }

  /** Dials a site for a waiting task. Placement tries the task again when the link comes up. */
  dialForTask(site: SiteId): void {
    if (this.canDial) this.#dial(site, 'wanted');
  }

  /** Gives a slot to a site that has dialled us, if there is room. */
  onIncoming(site: SiteId): void {
    if (!this.allows(site)) this.#makeSlot(site, this.#isNeeded(site) ? 'needed' : 'incoming', false);
  }

  /** Returns false if there is no room for the link, in which case it has been hung up. */
  onConnected(site: SiteId): boolean {
    this.onIncoming(site);
    if (!this.allows(site)) {
      this.context.emit({ kind: 'hang-up', site });
      return false;
    }
    // If we had no link at all, the failed dials were probably due to our own outage.
    if (!this.keepsAll && this.upCount === 0) this.peers.forgetAbsences();
    const { weDialled = false, isAdvertExchange = false } = this.#table.slots.get(site) ?? {};
    this.#table.slots.set(site, { up: true, weDialled, isAdvertExchange, usedAtMs: this.context.nowMs });
    this.#isReviewDue = true;
    return true;
  }

  onDisconnected(site: SiteId): void {
    if (this.keepsAll) this.#drop(site);
    else if (this.#table.slots.get(site)?.up) this.#hangUp(site, 'closed');
  }

  onDialFailed(site: SiteId, reported: Absence): void {
    if (this.isUp(site)) return;
    // A site with no address is reachable only through a relay, and listens at one only while it is our partner. At
    // other times a failed dial does not show that the site is down.
    const isExcused = !this.keepsAll && !this.members.get(site)?.addresses.length && !this.partners.has(site);
    const absence = isExcused ? 'full' : reported;
    this.peers.setAbsence(site, absence);
    if (!this.keepsAll) this.#hangUp(site, absence);
  }

  onHello(site: SiteId, relays: boolean): void {
    if (!this.keepsAll && this.#neighbours.hasChangedDialability(site)) this.#membersRevision = -1;
    this.#neighbours.setRelaying(site, relays);
    this.#isReviewDue ||= relays;
  }

  /** New rules may keep a tag for a member that has no link. */
  onRulesChanged(): void {
    this.#membersRevision = -1;
  }

  /** A hand-off message has arrived. If it was sent just as we hung up, the site may have to be dialled again. */
  onUsed(site: SiteId): void {
    const slot = this.#table.slots.get(site);
    if (slot) {
      slot.usedAtMs = this.context.nowMs;
      slot.isAdvertExchange = false;
    } else if (!this.keepsAll) {
      this.#unlinkedPartners.add(site);
      this.#isReviewDue = true;
    }
  }

  /** Dials the neighbours and partners that have no link, if anything relevant has changed. */
  review(): void {
    if (this.keepsAll) return;
    if (this.#membersRevision !== this.members.revision) this.#onMembersChanged();
    if (!this.#isReviewDue) return;
    this.#isReviewDue = false;
    for (const site of this.#unlinkedPartners)
      if (this.isUp(site) || !this.members.get(site) || !this.partners.has(site))
        this.#unlinkedPartners.delete(site);
    this.#neighbours.choose(() => [...this.#table.slots.keys(), ...this.#unlinkedPartners]);
    for (const site of [...this.#neighbours.chosen, ...this.#unlinkedPartners]) this.#dial(site, 'needed');
    this.#planUpkeep();
  }

  #onMembersChanged(): void {
    this.#membersRevision = this.members.revision;
    this.#neighbours.rank();
    for (const site of this.#table.slots.keys()) if (!this.members.get(site)) this.#table.slots.delete(site);
    // Each site uses its own order, or sites that start together would all dial the same member.
    for (const site of this.#neighbours.dialable) this.#dialQueue.add(site);
    for (const site of this.partners.all()) this.#unlinkedPartners.add(site);
    this.#isReviewDue = true;
  }

  #isNeeded(site: SiteId): boolean {
    return this.isNeighbour(site) || this.partners.has(site);
  }

  /** A gateway whose links are all settled sets no timer. */
  #planUpkeep(): void {
    const { slots } = this.#table;
    const hasDialsToMake =
      this.#dialQueue.hasWork ||
      [...this.#neighbours.chosen, ...this.#unlinkedPartners].some((site) => !this.isUp(site));
    const mayFallIdle = [...slots].some(([site, { weDialled }]) => weDialled && !this.isNeighbour(site));
    if (!hasDialsToMake && !mayFallIdle) return;
    const [timer, delayMs] = hasDialsToMake
      ? ['links/soon', UPKEEP_INTERVAL_MS]
      : ['links/idle', IDLE_MS.other];
    if (!this.context.timers.has(timer)) this.context.after(timer, delayMs, () => this.#upkeep());
  }

  /** Closes the idle links that we opened, and dials the next members in the dial queue. */
  #upkeep(): void {
    if (this.keepsAll) return;
    const { nowMs } = this.context;
    for (const [site, { up, weDialled, isAdvertExchange, usedAtMs }] of this.#table.slots) {
      const isIdle = nowMs - usedAtMs >= (isAdvertExchange ? IDLE_MS.adverts : IDLE_MS.other);
      if (up && weDialled && isIdle && !this.#isNeeded(site)) this.#hangUp(site, 'closed');
    }
    if (this.canDial)
      for (const site of this.#dialQueue.take(this.#neighbours.dialable)) this.#dial(site, 'adverts');
    this.#isReviewDue = true;
  }

  #onBackoffEnded(site: SiteId): void {
    if (!this.members.get(site)) return;
    if (this.peers.get(site).absence === 'full') this.peers.setAbsence(site, undefined);
    this.#dialQueue.add(site);
    this.#isReviewDue = true;
  }

  #dial(site: SiteId, purpose: Purpose): void {
    if (this.#table.slots.has(site) || this.#redials.isBackingOff(site)) return;
    if (this.#makeSlot(site, purpose, true)) this.context.emit({ kind: 'dial', site });
  }

  #makeSlot(site: SiteId, purpose: Purpose, weDialled: boolean): boolean {
    const room = this.#table.roomFor(purpose);
    if (!room) return false;
    if (room.evict) this.#hangUp(room.evict, 'closed');
    const slot = {
      up: false,
      weDialled,
      isAdvertExchange: purpose === 'adverts',
      usedAtMs: this.context.nowMs,
    };
    this.#table.slots.set(site, slot);
    this.context.after(`opening/${site}`, OPENING_TIMEOUT_MS, () => {
      if (this.#table.slots.get(site) === slot) this.onDialFailed(site, 'away');
    });
    this.#isReviewDue = true;
    return true;
  }

  #drop(site: SiteId): void {
    this.#table.slots.delete(site);
    this.peers.setConnected(site, false, !this.keepsAll);
    this.partners.onDown(site);
  }

  #hangUp(site: SiteId, why: Absence | 'closed'): void {
    this.#drop(site);
    this.context.emit({ kind: 'hang-up', site });
    this.#redials.start(site, why, this.partners.has(site));
    this.#unlinkedPartners.add(site);
    this.#isReviewDue = true;
  }
}
