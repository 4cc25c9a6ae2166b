import { formatDuration } from '@intertie/common';
import { OFFENCE_WORDS, type Offence, PeerRateLimiter } from '@intertie/core';
import { StalledError } from '@intertie/files';
import { LIMITS, MalformedError, type SiteId } from '@intertie/protocol';
import type { Connection } from '@libp2p/interface';
import type { Logger } from 'pino';
import { openConnections } from './dialling.ts';
import { type Node, siteIdOf } from './node.ts';

/** Disconnects a member that floods, stalls or sends malformed messages, and refuses it for a while. */
export class AbuseGuard {
  readonly #limiters = new Map<SiteId, PeerRateLimiter>();

  /** `nameOf` returns undefined for a site that is not a member. */
  constructor(
    private readonly node: Node,
    private readonly nameOf: (site: SiteId) => string | undefined,
    private readonly log: Logger,
  ) {
    node.addEventListener('connection:open', ({ detail }) => this.#onConnection(detail));
    node.addEventListener('connection:close', ({ detail: { remotePeer } }) => {
      if (nameOf(siteIdOf(remotePeer)) === undefined) this.#limiters.delete(siteIdOf(remotePeer));
    });
  }

  isCutOff(site: SiteId): boolean {
    return this.#limiters.get(site)?.cutOffAt(performance.now()) !== undefined;
  }

  /** Says why the site is cut off, if it is. */
  problemWith(site: SiteId): string | undefined {
    const cutOff = this.#limiters.get(site)?.cutOffAt(performance.now());
    const left = cutOff && formatDuration(1000 * Math.ceil(cutOff.leftMs / 1000));
    return cutOff && `it ${OFFENCE_WORDS[cutOff.offence]}, and is cut off for ${left} more`;
  }

  /** Counts a message against the site's limits. Returns false if the message must be dropped. */
  admits(site: SiteId, bytes: number, attempts = 0): boolean {
    if (this.#limiterOf(site)?.allows(bytes, attempts, performance.now()) === false)
      this.report(site, 'flood');
    return !this.isCutOff(site);
  }

  report(site: SiteId, offence: Offence): void {
    if (!this.#limiterOf(site)?.recordOffence(offence, performance.now())) return;
    this.log.warn({ peer: this.nameOf(site), reason: this.problemWith(site) }, 'a member was cut off');
    for (const connection of openConnections(this.node, site)) connection.abort(new Error('cut off'));
  }

  /** Call this with any error that ended a stream. Most such errors do not count against the site. */
  reportError(site: SiteId, error: unknown): void {
    if (error instanceof MalformedError) this.report(site, 'rubbish');
    else if (error instanceof StalledError) this.report(site, 'stall');
  }

  #limiterOf(site: SiteId): PeerRateLimiter | undefined {
    if (!this.#limiters.has(site) && this.nameOf(site) !== undefined)
      this.#limiters.set(site, new PeerRateLimiter());
    return this.#limiters.get(site);
  }

  /** Streams are limited per connection, so connections need a limit too. The oldest is the most likely to be dead. */
  #onConnection(connection: Connection): void {
    const site = siteIdOf(connection.remotePeer);
    if (this.isCutOff(site)) connection.abort(new Error('cut off'));
    for (const old of openConnections(this.node, site).slice(0, -LIMITS.connectionsPerMember)) {
      old.abort(new Error('too many connections'));
      this.report(site, 'churn');
    }
  }
}
