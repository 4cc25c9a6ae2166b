import type { PeerMessage, SiteId } from '@intertie/protocol';
import type { GuestPrefetches } from '../attempts/guest-prefetches.ts';
import type { PrefetchRequests } from '../attempts/prefetch-requests.ts';
import type { Host } from '../handoff/host.ts';
import type { Origin } from '../handoff/origin.ts';
import type { TermsPublisher } from '../handoff/terms-publisher.ts';
import type { Introductions } from '../joining/introductions.ts';
import type { Links } from '../links/links.ts';
import type { Members } from '../membership/members.ts';
import type { Placer } from '../placement/placer.ts';
import type { Predictor } from '../prediction/predictor.ts';
import type { HeardVersions } from '../recovery/heard-versions.ts';
import type { RollbackDetector } from '../recovery/rollback-detector.ts';
import type { FailureModel } from '../reputation/failure-model.ts';
import type { Reputation } from '../reputation/reputation.ts';
import type { Advertiser } from '../sites/advertiser.ts';
import type { PeerTable } from '../sites/peer-table.ts';
import type { Event } from './events.ts';

/** A suspended member may only describe itself, or make an offer, which is declined. */
const ALLOWED_WHILE_SUSPENDED: PeerMessage['kind'][] = ['hello', 'terms', 'advert', 'heard', 'offer'];

/** Passes a member's link events and messages to the modules that act on them. */
export class PeerRouter {
  constructor(
    private readonly members: Members,
    private readonly links: Links,
    private readonly peers: PeerTable,
    private readonly introductions: Introductions,
    private readonly terms: TermsPublisher,
    private readonly advertiser: Advertiser,
    private readonly heard: HeardVersions,
    private readonly rollbacks: RollbackDetector,
    private readonly predictor: Predictor,
    private readonly reputation: Reputation,
    private readonly failures: FailureModel,
    private readonly origin: Origin,
    private readonly host: Host,
    private readonly placer: Placer,
    private readonly prefetches: PrefetchRequests,
    private readonly guestPrefetches: GuestPrefetches,
  ) {}

  /** Ignores the events of sites that are not members. */
  handle(event: Extract<Event, { site: SiteId } | { from: SiteId }>): void {
    const { links } = this;
    if (!this.members.get(event.kind === 'message' ? event.from : event.site)) return;
    if (event.kind === 'message') this.#onMessage(event.from, event.message);
    else if (event.kind === 'called') links.onIncoming(event.site);
    else if (event.kind === 'dial-failed') links.onDialFailed(event.site, event.absence);
    else if (event.kind === 'disconnected') links.onDisconnected(event.site);
    else if (links.onConnected(event.site)) this.#greet(event.site);
  }

  #onMessage(from: SiteId, message: PeerMessage): void {
    const { peers, predictor, reputation, failures, origin, host, introductions, placer, links } = this;
    if (this.members.isSuspended(from) && !ALLOWED_WHILE_SUSPENDED.includes(message.kind)) return;
    this.heard.note(from, message);
    switch (message.kind) {
      case 'hello':
        this.members.moved(from, message.addresses);
        links.onHello(from, message.relays === true);
        break;
      case 'terms':
        if (peers.onTerms(from, message)) placer.reconsiderAll();
        break;
      case 'introductions':
        introductions.receive(from, message.members);
        break;
      case 'heard':
        this.rollbacks.onHeard(from, message);
        break;
      case 'advert':
        if (!peers.onAdvert(from, message)) {
          this.heard.resend(from);
          break;
        }
        predictor.receive(from, message.runtimes);
        failures.declare(from, message.failureRates);
        break;
      case 'ratings':
        reputation.receive(from, message);
        break;
      case 'offer':
        links.onUsed(from);
        if (host.onOffer(from, message)) this.heard.resend(from);
        break;
      case 'report':
        links.onUsed(from);
        peers.onLoad(from, message.load);
        for (const status of message.statuses) {
          this.rollbacks.onAttempt(from, status.attempt);
          origin.onStatus(from, status, message.load.version);
        }
        break;
      case 'prefetch':
        links.onUsed(from);
        this.guestPrefetches.onRequests(from, message.requests);
        break;
      case 'prefetched':
        links.onUsed(from);
        this.prefetches.onAnswer(from, message);
        break;
      default:
        links.onUsed(from);
        for (const attempt of message.attempts) host.onOrder(from, message.kind, attempt);
    }
  }

  #greet(site: SiteId): void {
    const { links, peers, terms, advertiser, introductions, origin, host } = this;
    if (this.members.isSuspended(site)) {
      terms.greet(site);
      return;
    }
    peers.setConnected(site, true, !links.keepsAll);
    if (!links.keepsAll && links.upCount === 1) advertiser.rejoin();
    // This goes first, so that a site that was rolled back learns of it before acting on the other messages.
    this.heard.greet(site);
    // The terms go before the advert, which would otherwise attract offers that the terms forbid.
    terms.greet(site);
    advertiser.greet(site);
    // A long list of members is not worth sending over every short-lived link.
    if (links.keepsAll || links.isNeighbour(site) || !peers.get(site).profile) introductions.greet(site);
    origin.onConnected(site);
    host.onConnected(site);
  }
}
