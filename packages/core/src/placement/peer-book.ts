import {
  type Advert,
  type DeclineReason,
  isNewer,
  type Load,
  type Profile,
  type SiteId,
  type Version,
} from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { OpenRecords } from '../driver/records.ts';

const BACK_OFF = { firstMs: 250, maxMs: 60_000 };

export interface Peer {
  connected: boolean;
  /** Stored, so that a job for a site that is down can still be submitted. */
  profile?: Profile;
  advertVersion?: Version;
  failureRate: number;
  /** Its freshest word on its gaps, from an advert or a reply. */
  load?: Load;
  loadAtMs: number;
  /** Offers declined since it last took one. */
  refusals: number;
  /** Set while we leave it alone after a refusal. */
  backingOff?: DeclineReason;
}

/** What we know of other sites' machines and load. */
export class PeerBook {
  readonly #peers = new Map<SiteId, Peer>();
  #news = false;

  constructor(
    private readonly context: Context,
    stored: OpenRecords,
  ) {
    for (const [site, profile] of stored.profile) this.get(site as SiteId).profile = profile;
  }

  get(site: SiteId): Peer {
    let peer = this.#peers.get(site);
    if (!peer) {
      peer = { connected: false, failureRate: 0, loadAtMs: 0, refusals: 0 };
      this.#peers.set(site, peer);
    }
    return peer;
  }

  /** Whether anything has happened, since the last call, that could let a waiting task move. */
  takeNews(): boolean {
    const news = this.#news;
    this.#news = false;
    return news;
  }

  setConnected(site: SiteId, connected: boolean): void {
    this.get(site).connected = connected;
    this.#news = true;
  }

  /** False for an advert that is older than one already heard. */
  hearAdvert(site: SiteId, { profile, load, failureRate }: Advert): boolean {
    const peer = this.get(site);
    if (!isNewer(load.version, peer.advertVersion)) return false;
    if (JSON.stringify(profile) !== JSON.stringify(peer.profile)) this.context.put('profile', site, profile);
    Object.assign(peer, { profile, failureRate, advertVersion: load.version });
    this.hearLoad(site, load);
    return true;
  }

  hearLoad(site: SiteId, load: Load): void {
    const peer = this.get(site);
    if (!isNewer(load.version, peer.load?.version)) return;
    peer.load = load;
    peer.loadAtMs = this.context.nowMs;
    if (load.gaps.length > 0 || load.queueOpen) this.#news = true;
  }

  /** A peer holds one task less of ours, so its allowance may admit another. */
  freed(): void {
    this.#news = true;
  }

  accepted(site: SiteId): void {
    this.get(site).refusals = 0;
  }

  /** Backs off, so that a site whose advert promises what it will not give is not asked in a loop. */
  declined(site: SiteId, reason: DeclineReason): void {
    const peer = this.get(site);
    if (peer.backingOff) return;
    // A first "busy" is only a lost race, and comes with fresh gaps.
    if (peer.refusals++ === 0 && reason === 'busy') return;
    peer.backingOff = reason;
    const delayMs = Math.min(BACK_OFF.firstMs * 2 ** (peer.refusals - 1), BACK_OFF.maxMs);
    this.context.after(`back-off/${site}`, delayMs, () => {
      peer.backingOff = undefined;
      this.#news = true;
    });
  }

  /** Its gaps count again only once it speaks again. */
  fellSilent(site: SiteId): void {
    this.get(site).load = undefined;
  }
}
