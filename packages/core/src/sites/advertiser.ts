import type { Gossip, SiteId } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import type { Context } from '../context/context.ts';
import type { Members } from '../membership/members.ts';
import type { Predictor } from '../prediction/predictor.ts';
import type { FailureModel } from '../reputation/failure-model.ts';
import type { Reputation } from '../reputation/reputation.ts';
import type { HomeSite } from './home-site.ts';

/** An unchanged advert is repeated after this many intervals, in case gossip lost it. */
const INTERVALS_PER_REFRESH = 60;
/** Ratings change slowly, so their interval is this many times that of adverts. */
const ADVERTS_PER_RATINGS = 5;

/** In a larger federation each site advertises less often, so that the traffic to one gateway stays bounded. */
const SITES_AT_FULL_RATE = 12;

/**
 * When links are limited, a site also pauses after each message in proportion to its size. If all sites do so, the
 * best-connected gateway receives no more than this.
 */
const MAX_RECEIVED_BYTES_PER_SECOND = { advert: 75_000, ratings: 15_000 };
/** Gossipsub's widest mesh brings twelve copies, and each other link may announce the message three times. */
const WORST_CASE_GOSSIP = { copies: 12, announcementBytes: 5_500 };
/** Upper estimates of the sizes of a message's parts, including the signature and the framing. */
const BYTES = { message: 400, nodeClass: 30, gap: 25, runtime: 35, rating: 100 };
/** Gossipsub needs a moment to use a new link. The random part spreads the adverts of sites that start together. */
const REJOIN = { leastMs: 3_000, spreadMsPerSite: 50 };

/** Publishes our advert and our ratings when they change, at a bounded rate. */
export class Advertiser {
  readonly #topics: Record<
    Gossip['kind'],
    { intervalMs: number; sentAtMs: number; silenceMs: number; due: boolean }
  >;

  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly home: HomeSite,
    private readonly predictor: Predictor,
    private readonly reputation: Reputation,
    private readonly failures: FailureModel,
    private readonly links: { readonly keepsAll: boolean },
  ) {
    const intervalMs = context.settings.advertIntervalMs;
    const fresh = { sentAtMs: -Infinity, silenceMs: 0, due: false };
    this.#topics = {
      advert: { ...fresh, intervalMs },
      ratings: { ...fresh, intervalMs: intervalMs * ADVERTS_PER_RATINGS },
    };
  }

  changed(kind: Gossip['kind']): void {
    const topic = this.#topics[kind];
    if (topic.due) return;
    topic.due = true;
    const pauseMs = Math.max(this.#scaledMs(topic.intervalMs), topic.silenceMs);
    const atMs = Math.max(this.context.nowMs, topic.sentAtMs + pauseMs);
    this.context.timers.set(`publish/${kind}`, atMs, () => this.#publish(kind));
  }

  /** Publishes the advert again when the first link comes up, since nobody heard it while we had no link. */
  rejoin(): void {
    const { context, members } = this;
    this.#topics.advert.due = true;
    const delayMs = REJOIN.leastMs + context.random.below(REJOIN.spreadMsPerSite * members.sites.length);
    context.after('publish/advert', delayMs, () => this.#publish('advert'));
  }

  /** Sends the advert and ratings directly, so that a new link is useful before any gossip mesh has formed. */
  greet(to: SiteId): void {
    this.sendAdvert(to);
    this.context.emit({ kind: 'send', to, message: this.#compose('ratings') });
  }

  sendAdvert(to: SiteId): void {
    this.context.emit({ kind: 'send', to, message: this.#compose('advert') });
  }

  #scaledMs(intervalMs: number): number {
    return Math.ceil(intervalMs * Math.max(1, this.members.sites.length / SITES_AT_FULL_RATE));
  }

  #publish(kind: Gossip['kind']): void {
    const topic = this.#topics[kind];
    topic.due = false;
    topic.sentAtMs = this.context.nowMs;
    const gossip = this.#compose(kind);
    this.context.emit({ kind: 'publish', gossip });
    topic.silenceMs = this.links.keepsAll ? 0 : silenceAfterMs(gossip, this.members.sites.length);
    if (kind !== 'advert') return;
    this.context.after('publish/advert', INTERVALS_PER_REFRESH * this.#scaledMs(topic.intervalMs), () =>
      this.#publish(kind),
    );
  }

  #compose(kind: Gossip['kind']): Gossip {
    if (kind === 'ratings')
      return { kind, version: this.context.epochs.nextVersion(), ratings: this.reputation.ratings() };
    return {
      kind,
      profile: this.home.guestProfile,
      load: this.home.load(),
      runtimes: this.predictor.estimates(),
      failureRates: this.failures.ratesAt(this.context.settings.self),
    };
  }
}

function silenceAfterMs(gossip: Gossip, sites: number): number {
  const receivedBytes =
    WORST_CASE_GOSSIP.copies * (BYTES.message + listedBytes(gossip)) + WORST_CASE_GOSSIP.announcementBytes;
  return Math.ceil((1000 * sites * receivedBytes) / MAX_RECEIVED_BYTES_PER_SECOND[gossip.kind]);
}

function listedBytes(gossip: Gossip): number {
  if (gossip.kind === 'ratings') return BYTES.rating * gossip.ratings.length;
  const { profile, load, runtimes } = gossip;
  return (
    BYTES.nodeClass * profile.nodeClasses.length +
    sumBy(profile.nodeClasses, ({ system = '', cpuModel = '' }) => system.length + cpuModel.length) +
    profile.tags.join('  ').length +
    BYTES.gap * load.gaps.length +
    BYTES.runtime * runtimes.length
  );
}
