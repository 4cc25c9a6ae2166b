import {
  type Advert,
  type DeclineReason,
  isNewer,
  type Load,
  type Profile,
  type SiteId,
  type Terms,
  type Version,
} from '@intertie/protocol';
import { isEqual, union } from 'es-toolkit';
import type { Context, Stored } from '../context/context.ts';
import { expectedEndMs } from '../local-scheduling/request.ts';
import { hasRoom } from '../resources/free-gaps.ts';
import { areSameTerms, HEAD_START_MS, OPEN_TERMS, TERMS_LAPSE_MS } from '../sharing/terms.ts';
import { getOrCreate } from '../util/collections.ts';
import { PeerCaches, type PeerCacheTables } from './peer-caches.ts';

const BACK_OFF = { firstMs: 250, maxMs: 60_000 };

/** Why a dial failed. `away`: the member did not answer. `full`: it is probably up, but has no room for a link. */
export type Absence = 'away' | 'full';

export interface Peer {
  connected: boolean;
  absence?: Absence;
  /** The profile is stored, so that a job for a site that is down can still be submitted. */
  profile?: Profile;
  advertVersion?: Version;
  /** What the peer will run for this site in particular. */
  terms?: Terms;
  /** The tags of its latest terms. Like the profile they are stored, or no task would dial the peer for them. */
  keptTags?: string[];
  /** The peer's gaps and wait, from its latest advert or report. */
  load?: Load;
  loadAtMs: number;
  /** The CPUs of the peer's widest gap, which rule most peers out with one comparison. */
  widestGapCpus: number;
  /** How many offers the peer has declined since it last accepted one. */
  refusals: number;
  /** Set while we make the peer no offers after a refusal. */
  backingOff?: DeclineReason;
  /** Set while we offer the peer no task with this many bytes of inputs, or more. */
  refusedBytes?: number;
  /** The round in which the peer was last marked as changed, so that no round lists it twice. */
  changedInRound: number;
}

const UNKNOWN_PEER: Peer = {
  connected: false,
  absence: undefined,
  profile: undefined,
  advertVersion: undefined,
  terms: undefined,
  keptTags: undefined,
  load: undefined,
  loadAtMs: 0,
  widestGapCpus: 0,
  refusals: 0,
  backingOff: undefined,
  refusedBytes: undefined,
  changedInRound: -1,
};

/** What the peer could run for this site: its profile, with the tags that it keeps for us. */
export function profileForUs({ profile, keptTags }: Peer): Profile | undefined {
  return profile && keptTags ? { ...profile, tags: union(profile.tags, keptTags) } : profile;
}

export type ProfileTables = { profile: Profile; keptTags: string[] };

/** What we know of other sites' machines and load. */
export class PeerTable {
  readonly caches: PeerCaches;
  readonly #peers = new Map<SiteId, Peer>();
  #changedSites: SiteId[] = [];
  #round = 0;
  /** Rises whenever a peer's profile, terms or reachability change. */
  revision = 0;

  constructor(
    private readonly context: Context<ProfileTables & PeerCacheTables>,
    stored: Stored<ProfileTables & PeerCacheTables>,
  ) {
    this.caches = new PeerCaches(context, stored);
    for (const [site, profile] of stored.profile) this.get(site as SiteId).profile = profile;
    for (const [site, tags] of stored.keptTags) this.get(site as SiteId).keptTags = tags;
  }

  get(site: SiteId): Peer {
    return getOrCreate(this.#peers, site, () => ({ ...UNKNOWN_PEER }));
  }

  /** The sites that have changed since the last call in a way that may let a waiting task move. */
  takeChanged(): readonly SiteId[] {
    const changedSites = this.#changedSites;
    if (changedSites.length > 0) this.#changedSites = [];
    this.#round++;
    return changedSites;
  }

  /** With `onDemand`, the member is dialled when needed, so losing its link does not make it unreachable. */
  setConnected(site: SiteId, connected: boolean, onDemand = false): void {
    this.get(site).connected = connected;
    if (connected) this.setAbsence(site, undefined);
    if (!onDemand) this.revision++;
    if (connected || !onDemand) this.reconsider(site);
  }

  setAbsence(site: SiteId, absence: Absence | undefined): void {
    const peer = this.get(site);
    if (peer.absence === absence) return;
    peer.absence = absence;
    this.revision++;
    this.reconsider(site);
  }

  forgetAbsences(): void {
    for (const [site, { absence }] of this.#peers) if (absence) this.setAbsence(site, undefined);
  }

  /** Returns false for an advert that is older than one already received. */
  onAdvert(site: SiteId, { profile, load }: Advert): boolean {
    const peer = this.get(site);
    if (!isNewer(load.version, peer.advertVersion)) return false;
    const changed = profile !== peer.profile && JSON.stringify(profile) !== JSON.stringify(peer.profile);
    if (changed) {
      this.context.put('profile', site, profile);
      this.revision++;
    }
    peer.profile = profile;
    peer.advertVersion = load.version;
    if (peer.absence === 'away') this.setAbsence(site, undefined);
    this.#noteLoad(site, peer, load);
    return true;
  }

  /** Returns whether the terms have changed. */
  onTerms(site: SiteId, terms: Terms): boolean {
    const peer = this.get(site);
    if (!isNewer(terms.version, peer.terms?.version)) return false;
    const hasOtherTags = !isEqual(terms.tags, peer.keptTags);
    const changed = hasOtherTags || !areSameTerms(terms, peer.terms ?? OPEN_TERMS);
    if (hasOtherTags && terms.tags) this.context.put('keptTags', site, terms.tags);
    else if (hasOtherTags) this.context.delete('keptTags', site);
    peer.terms = terms;
    peer.keptTags = terms.tags;
    if (areSameTerms(terms, OPEN_TERMS)) this.context.timers.clear(`terms-lapse/${site}`);
    else this.context.after(`terms-lapse/${site}`, TERMS_LAPSE_MS, () => this.#onTermsLapsed(site));
    if (!changed) return false;
    this.revision++;
    // Refusals under the old terms say nothing about the new terms.
    peer.refusals = 0;
    peer.backingOff = undefined;
    peer.refusedBytes = undefined;
    return true;
  }

  forget(site: SiteId): void {
    this.#peers.delete(site);
    this.caches.forget(site);
    this.context.delete('profile', site);
    this.context.delete('keptTags', site);
    this.revision++;
  }

  onLoad(site: SiteId, load: Load): void {
    this.#noteLoad(site, this.get(site), load);
  }

  /** What is left of the peer's reported wait. A wait that has run out with no update may last as long again. */
  waitMs(site: SiteId): number | undefined {
    const { load, loadAtMs } = this.get(site);
    const { nowMs } = this.context;
    return load && expectedEndMs(loadAtMs, load.waitMs, undefined, nowMs) - nowMs;
  }

  /** Marks the site as changed, so that placement tries it again for the waiting tasks. */
  reconsider(site: SiteId): void {
    this.#markChanged(site, this.get(site));
  }

  accepted(site: SiteId): void {
    this.get(site).refusals = 0;
  }

  /** Backs off, so that a site whose advert promises what it will not give is not asked in a loop. */
  declined(site: SiteId, reason: DeclineReason): void {
    const peer = this.get(site);
    if (peer.backingOff) return;
    // A first "busy" is only a lost race, and comes with fresh gaps. A deferral does not count as a refusal.
    if (reason !== 'deferred' && peer.refusals++ === 0 && reason === 'busy') return;
    peer.backingOff = reason;
    const delayMs = reason === 'deferred' ? HEAD_START_MS : backOffMs(peer.refusals);
    this.context.after(`back-off/${site}`, delayMs, () => {
      peer.backingOff = undefined;
      this.reconsider(site);
    });
  }

  /** The peer's spool has no room for one task's inputs. Tasks with smaller inputs may still be offered. */
  declinedInputs(site: SiteId, bytes: number): void {
    const peer = this.get(site);
    const earlier = peer.refusedBytes;
    peer.refusedBytes = Math.min(earlier ?? bytes, bytes);
    if (earlier !== undefined) return;
    this.context.after(`spool/${site}`, backOffMs(++peer.refusals), () => {
      peer.refusedBytes = undefined;
      this.reconsider(site);
    });
  }

  /** Ignores the site's gaps until it is heard from again. */
  onLeaseExpired(site: SiteId): void {
    this.get(site).load = undefined;
  }

  #noteLoad(site: SiteId, peer: Peer, load: Load): void {
    if (!isNewer(load.version, peer.load?.version)) return;
    peer.load = load;
    peer.loadAtMs = this.context.nowMs;
    peer.widestGapCpus = 0;
    for (const { cpus } of load.gaps) peer.widestGapCpus = Math.max(peer.widestGapCpus, cpus);
    if (hasRoom(load)) this.#markChanged(site, peer);
  }

  #markChanged(site: SiteId, peer: Peer): void {
    if (peer.changedInRound === this.#round) return;
    peer.changedInRound = this.#round;
    this.#changedSites.push(site);
  }

  #onTermsLapsed(site: SiteId): void {
    this.get(site).terms = undefined;
    this.revision++;
    this.reconsider(site);
  }
}

function backOffMs(refusals: number): number {
  return Math.min(BACK_OFF.firstMs * 2 ** (refusals - 1), BACK_OFF.maxMs);
}
