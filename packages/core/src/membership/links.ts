import type { SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { Absence, PeerBook } from '../placement/peer-book.ts';
import { Errands } from './errands.ts';
import { type Claim, LinkTable } from './link-table.ts';
import type { Members } from './members.ts';
import { byAffinity } from './neighbours.ts';
import { Redials } from './redials.ts';

/** As many again choose us, which gives gossipsub the six or so that it wants. */
const NEIGHBOURS = 4;
const RELAYS = 2;
const MAX_DIALS = 8;
/** A direct dial and a relayed one may each take ten seconds to fail. */
const OPENING_MS = 30_000;
const IDLE_MS = { errand: 3_000, other: 120_000 };
const TURN_MS = 5_000;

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
  readonly #redials: Redials;
  readonly #errands: Errands;
  readonly #relays = new Set<SiteId>();
  /** Possible partners that have no link. */
  readonly #lost = new Set<SiteId>();
  #dialable: SiteId[] = [];
  #neighbours: SiteId[] = [];
  #membersRevision = -1;
  #isReviewDue = false;

  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly peers: PeerBook,
    private readonly partners: Partners,
  ) {
    this.#table = new LinkTable(context, (site) => this.#isNeeded(site));
    this.#redials = new Redials(context, peers, (site) => this.#onRested(site));
    this.#errands = new Errands(context, members, peers);
  }

  get keepsAll(): boolean {
    return this.members.sites.length - 1 <= this.#table.bound;
  }

  get upCount(): number {
    return this.#table.count(({ up }) => up);
  }

  get canCall(): boolean {
    return this.#table.count(({ up, ours }) => ours && !up) < MAX_DIALS && !!this.#table.roomFor('wanted');
  }

  /** Whether its link is up, or has a place kept for it. */
  allows(site: SiteId): boolean {
    return this.keepsAll || this.#table.places.has(site);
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
    return this.#neighbours.includes(site);
  }

  /** For a waiting task. The link's coming up is news like any other. */
  call(site: SiteId): void {
    if (this.canCall) this.#dial(site, 'wanted');
  }

  onCalled(site: SiteId): void {
    if (!this.allows(site)) this.#makePlace(site, this.#isNeeded(site) ? 'needed' : 'incoming', false);
  }

  /** False if there is no room for it, and it has been hung up on. */
  onConnected(site: SiteId): boolean {
    this.onCalled(site);
    if (!this.allows(site)) {
      this.context.emit({ kind: 'hang-up', site });
      return false;
    }
    // With no link at all, it was probably we who were away.
    if (!this.keepsAll && this.upCount === 0) this.peers.forgetAbsences();
    const { ours = false, brief = false } = this.#table.places.get(site) ?? {};
    this.#table.places.set(site, { up: true, ours, brief, usedAtMs: this.context.nowMs });
    this.#isReviewDue = true;
    return true;
  }

  onDisconnected(site: SiteId): void {
    if (this.keepsAll) this.#drop(site);
    else if (this.#table.places.get(site)?.up) this.#hangUp(site, 'closed');
  }

  onDialFailed(site: SiteId, reported: Absence): void {
    if (this.isUp(site)) return;
    // One that only dials out has no reason to be at our relays, unless we have work in hand.
    const isExcused = !this.keepsAll && !this.members.get(site)?.addresses.length && !this.partners.has(site);
    const absence = isExcused ? 'full' : reported;
    this.peers.setAbsence(site, absence);
    if (!this.keepsAll) this.#hangUp(site, absence);
  }

  onHello(site: SiteId, relays: boolean): void {
    // It may have come to have an address, or to have none.
    if (!this.keepsAll && this.#dialable.includes(site) === !this.members.get(site)?.addresses.length)
      this.#membersRevision = -1;
    if (relays) this.#relays.add(site);
    else this.#relays.delete(site);
    this.#isReviewDue ||= relays;
  }

  /** A hand-off message has come. It may have crossed our hanging up. */
  onUsed(site: SiteId): void {
    const place = this.#table.places.get(site);
    if (place) {
      place.usedAtMs = this.context.nowMs;
      place.brief = false;
    } else if (!this.keepsAll) {
      this.#lost.add(site);
      this.#isReviewDue = true;
    }
  }

  /** Dials whoever is needed, if anything has happened that bears on that. */
  review(): void {
    if (this.keepsAll) return;
    if (this.#membersRevision !== this.members.revision) this.#onMembersChanged();
    if (!this.#isReviewDue) return;
    this.#isReviewDue = false;
    for (const site of this.#lost)
      if (this.isUp(site) || !this.members.get(site) || !this.partners.has(site)) this.#lost.delete(site);
    this.#neighbours = this.#chooseNeighbours();
    for (const site of [...this.#neighbours, ...this.#lost]) this.#dial(site, 'needed');
    this.#planTurn();
  }

  #onMembersChanged(): void {
    this.#membersRevision = this.members.revision;
    this.#dialable = byAffinity(this.context.settings.self, this.members);
    for (const site of this.#table.places.keys())
      if (!this.members.get(site)) this.#table.places.delete(site);
    // In our own order, or sites that start together would all call on the same one.
    for (const site of this.#dialable) this.#errands.add(site);
    for (const site of this.partners.all()) this.#lost.add(site);
    this.#isReviewDue = true;
  }

  #chooseNeighbours(): SiteId[] {
    const isThere = (site: SiteId): boolean => !!this.members.get(site) && !this.peers.get(site).absence;
    const wanted = Math.min(NEIGHBOURS, Math.ceil(this.#table.bound / 3));
    const chosen: SiteId[] = [];
    for (const site of this.#dialable) if (isThere(site) && chosen.push(site) === wanted) break;
    if (this.#relays.size === 0) return chosen;
    const usesRelays =
      this.context.settings.dialsOut ||
      [...this.#table.places.keys(), ...this.#lost].some((site) => !this.members.get(site)?.addresses.length);
    // In one order everywhere, so that both ends keep the same ones.
    return usesRelays ? [...chosen, ...[...this.#relays].filter(isThere).sort().slice(0, RELAYS)] : chosen;
  }

  #isNeeded(site: SiteId): boolean {
    return this.isNeighbour(site) || this.partners.has(site);
  }

  /** A gateway whose links are all settled sets no timer. */
  #planTurn(): void {
    const { places } = this.#table;
    const isUnsettled =
      this.#errands.areLeft || [...this.#neighbours, ...this.#lost].some((site) => !this.isUp(site));
    const mayFallIdle = [...places].some(([site, { ours }]) => ours && !this.isNeighbour(site));
    if (!isUnsettled && !mayFallIdle) return;
    const [timer, delayMs] = isUnsettled ? ['links/soon', TURN_MS] : ['links/idle', IDLE_MS.other];
    if (!this.context.timers.has(timer)) this.context.after(timer, delayMs, () => this.#turn());
  }

  #turn(): void {
    if (this.keepsAll) return;
    const { nowMs } = this.context;
    for (const [site, { up, ours, brief, usedAtMs }] of this.#table.places) {
      const isIdle = nowMs - usedAtMs >= (brief ? IDLE_MS.errand : IDLE_MS.other);
      if (up && ours && isIdle && !this.#isNeeded(site)) this.#hangUp(site, 'closed');
    }
    if (this.canCall) for (const site of this.#errands.take(this.#dialable)) this.#dial(site, 'errand');
    this.#isReviewDue = true;
  }

  #onRested(site: SiteId): void {
    if (!this.members.get(site)) return;
    if (this.peers.get(site).absence === 'full') this.peers.setAbsence(site, undefined);
    this.#errands.add(site);
    this.#isReviewDue = true;
  }

  #dial(site: SiteId, claim: Claim): void {
    if (this.#table.places.has(site) || this.#redials.isResting(site)) return;
    if (this.#makePlace(site, claim, true)) this.context.emit({ kind: 'dial', site });
  }

  #makePlace(site: SiteId, claim: Claim, ours: boolean): boolean {
    const room = this.#table.roomFor(claim);
    if (!room) return false;
    if (room.ousts) this.#hangUp(room.ousts, 'closed');
    const place = { up: false, ours, brief: claim === 'errand', usedAtMs: this.context.nowMs };
    this.#table.places.set(site, place);
    this.context.after(`opening/${site}`, OPENING_MS, () => {
      if (this.#table.places.get(site) === place) this.onDialFailed(site, 'away');
    });
    this.#isReviewDue = true;
    return true;
  }

  #drop(site: SiteId): void {
    this.#table.places.delete(site);
    this.peers.setConnected(site, false, !this.keepsAll);
    this.partners.onDown(site);
  }

  #hangUp(site: SiteId, why: Absence | 'closed'): void {
    this.#drop(site);
    this.context.emit({ kind: 'hang-up', site });
    this.#redials.rest(site, why, this.partners.has(site));
    this.#lost.add(site);
    this.#isReviewDue = true;
  }
}
