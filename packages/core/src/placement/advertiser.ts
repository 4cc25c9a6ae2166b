import type { Gossip, SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { Members } from '../membership/members.ts';
import type { Predictor } from '../prediction/predictor.ts';
import type { FailureModel } from '../reputation/failure-model.ts';
import type { Reputation } from '../reputation/reputation.ts';
import type { HomeSite } from './home-site.ts';

/** An unchanged advert is repeated after this many intervals, in case gossip lost it. */
const INTERVALS_PER_REFRESH = 60;
/** Ratings matter slowly, so they go out at most this much more rarely. */
const ADVERTS_PER_RATINGS = 5;

/** In a larger federation each site speaks less often, so that what one gateway hears stays bounded. */
const SITES_AT_FULL_RATE = 12;

/** Publishes our advert and our ratings when they change, at a bounded rate. */
export class Advertiser {
  readonly #topics: Record<Gossip['kind'], { intervalMs: number; sentAtMs: number; due: boolean }>;

  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly home: HomeSite,
    private readonly predictor: Predictor,
    private readonly reputation: Reputation,
    private readonly failures: FailureModel,
  ) {
    const intervalMs = context.settings.advertIntervalMs;
    const fresh = { sentAtMs: Number.NEGATIVE_INFINITY, due: false };
    this.#topics = {
      advert: { ...fresh, intervalMs },
      ratings: { ...fresh, intervalMs: intervalMs * ADVERTS_PER_RATINGS },
    };
  }

  changed(kind: Gossip['kind']): void {
    const topic = this.#topics[kind];
    if (topic.due) return;
    topic.due = true;
    const atMs = Math.max(this.context.nowMs, topic.sentAtMs + this.#paced(topic.intervalMs));
    this.context.timers.set(`publish/${kind}`, atMs, () => this.#publish(kind));
  }

  /** Directly, so that a new connection is useful before any gossip mesh has formed. */
  greet(to: SiteId): void {
    this.tellOfGaps(to);
    this.context.emit({ kind: 'send', to, message: this.#compose('ratings') });
  }

  tellOfGaps(to: SiteId): void {
    this.context.emit({ kind: 'send', to, message: this.#compose('advert') });
  }

  #paced(intervalMs: number): number {
    return Math.ceil(intervalMs * Math.max(1, this.members.sites.length / SITES_AT_FULL_RATE));
  }

  #publish(kind: Gossip['kind']): void {
    const topic = this.#topics[kind];
    topic.due = false;
    topic.sentAtMs = this.context.nowMs;
    this.context.emit({ kind: 'publish', gossip: this.#compose(kind) });
    if (kind !== 'advert') return;
    this.context.after('publish/advert', INTERVALS_PER_REFRESH * this.#paced(topic.intervalMs), () =>
      this.#publish(kind),
    );
  }

  #compose(kind: Gossip['kind']): Gossip {
    if (kind === 'ratings')
      return { kind, version: this.context.nextVersion(), ratings: this.reputation.ratings() };
    return {
      kind,
      profile: this.home.guestProfile,
      load: this.home.load(),
      runtimes: this.predictor.estimates(),
      failureRates: this.failures.ratesAt(this.context.settings.self),
    };
  }
}
