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
const OPENING_MS = 30_000;
/** How long a link that we opened may stay idle. */
const IDLE_MS = { adverts: 3_000, other: 120_000 };
const UPKEEP_MS = 5_000;

/** What links need to know of the hand-off, and to tell it. */
export interface Partners {
  /** Whether either site has attempts at the other. */
  has(site: SiteId): boolean;
  all(): SiteId[];
  onDown(site: SiteId): void;
}

/**
 * Decides which members to be linked to. While they fit the bound it is all of them, and the network redials by
 * itself. Beyond that it is a few neighbours for gossip, the partners with work in hand, and whoever is called.
 */
export class Links {
  readonly #table: LinkTable;
  readonly #redials: RedialBackoff;
  readonly #dialQueue: DialQueue;
  readonly #neighbours: Neighbours;
  /** Sites that have no link and may have work in hand with us. `review` dials those that have. */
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
    this.#dialQueue = new DialQueue(context, members, peers);
    this.#neighbours = new Neighbours(context, members, peers, this.#table.bound);
  }

  /** Whether all the members fit the bound on links. */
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

  /** Whether the network may let this site in: its link is up, or has a place kept for it. */
  allows(site: SiteId): boolean {
    return this.keepsAll || this.#table.slots.has(site);
  }

  isUp(site: SiteId): boolean {
    return this.peers.get(site).connected;
  }

  /** It has no link, and nothing says that it is away. */
  isOnStandby(site: SiteId): boolean {
    const { connected, absence } = this.peers.get(site);
    return !connected && (absence === 'full' || (!absence && !this.keepsAll));
  }

  isNeighbour(site: SiteId): boolean {
    return this.#neighbours.chosen.includes(site);
  }

  /** Dials a site for a waiting task's sake. The task is looked at again when the link comes up. */
  dialForTask(site: SiteId): void {
    if (this.canDial) this.#dial(site, 'wanted');
  }

  /** The site has dialled us. It gets a place if there is room. */
  onIncoming(site: SiteId): void {
    if (!this.allows(site)) this.#makeSlot(site, this.#isNeeded(site) ? 'needed' : 'incoming', false);
  }

  /** False if there is no room for it, and it has been hung up on. */
  onConnected(site: SiteId): boolean {
    this.onIncoming(site);
    if (!this.allows(site)) {
      this.context.emit({ kind: 'hang-up', site });
      return false;
    }
    // With no link at all, it was probably we who were away.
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
    // A site with no address can be reached only through a relay, and waits at one only while it has work in
    // hand with us. Otherwise a failed dial is no sign that it is away.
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

  /** A hand-off message has come. If it crossed our hanging up, the site may have to be dialled again. */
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

  /** Dials whoever is needed, if anything has happened that bears on that. */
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
    // In our own order, or sites that start together would all call on the same one.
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
    const [timer, delayMs] = hasDialsToMake ? ['links/soon', UPKEEP_MS] : ['links/idle', IDLE_MS.other];
    if (!this.context.timers.has(timer)) this.context.after(timer, delayMs, () => this.#upkeep());
  }

  /** Closes the links that we opened and that have fallen idle, and runs the next errands. */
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
    this.context.after(`opening/${site}`, OPENING_MS, () => {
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
