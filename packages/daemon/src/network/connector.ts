import { HOUR_MS } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import type { Connection } from '@libp2p/interface';
import { multiaddr } from '@multiformats/multiaddr';
import type { Logger } from 'pino';
import { isRelayed, type Reservations } from './circuits.ts';
import { connect, DIAL_TIMEOUT_MS, describeFailure, dialDirectly, openConnections } from './dialling.ts';
import { type Node, siteIdOf } from './node.ts';

/** libp2p renews a reservation by the relay's expiry date, which fails if the clocks differ. So we renew on a timer. */
const RENEWAL_MS = HOUR_MS;
const DIRECT_RETRY_MS = 60_000;
const MAX_RELAYS = 8;

/** Connects to members: directly if either end can dial the other, and otherwise through a member that relays. */
export class Connector {
  readonly #relayingMembers = new Set<SiteId>();
  readonly #timers: NodeJS.Timeout[] = [];

  /** `onNewRelay` is called when there is another relay to try. */
  constructor(
    private readonly node: Node,
    private readonly reservations: Reservations,
    private readonly addressesOf: (member: SiteId) => string[],
    private readonly onNewRelay: () => void,
    private readonly log: Logger,
  ) {}

  start(): void {
    this.node.addEventListener('connection:open', ({ detail }) => this.#preferDirect(detail));
    this.#timers.push(
      setInterval(() => this.#renew(), RENEWAL_MS),
      setInterval(() => this.#retryDirect(), DIRECT_RETRY_MS),
    );
  }

  stop(): void {
    for (const timer of this.#timers) clearInterval(timer);
  }

  /** Records whether a member offers to relay, as its hello message says. Pass false once its link is down. */
  setRelaying(member: SiteId, relays: boolean): void {
    if (!relays) this.#relayingMembers.delete(member);
    else {
      this.#relayingMembers.add(member);
      void this.#reserve(member);
    }
  }

  async connect(site: SiteId, mayRelay: boolean): Promise<Connection> {
    try {
      return await connect(this.node, site, this.addressesOf(site));
    } catch (directFailure) {
      const relays = mayRelay ? this.#relays().filter((relay) => relay !== site) : [];
      for (const relay of relays) {
        const signal = AbortSignal.timeout(DIAL_TIMEOUT_MS);
        const circuit = multiaddr(`/p2p/${relay}/p2p-circuit/p2p/${site}`);
        const connection = await this.node.dial(circuit, { signal }).catch(() => undefined);
        if (connection) return connection;
      }
      if (relays.length === 0) throw directFailure;
      throw new Error(`${describeFailure(directFailure)}, and no relay reaches it`);
    }
  }

  /** Lists only directly connected relays, since circuits cannot be nested. Sorting makes two sites choose alike. */
  #relays(): SiteId[] {
    return [...this.#relayingMembers]
      .filter((relay) => openConnections(this.node, relay).some((connection) => !isRelayed(connection)))
      .sort()
      .slice(0, MAX_RELAYS);
  }

  async #reserve(relay: SiteId): Promise<void> {
    try {
      await this.reservations.make(relay);
      this.onNewRelay();
    } catch (error) {
      this.log.debug({ relay, error: describeFailure(error) }, 'no reservation at a relay');
    }
  }

  #retryDirect(): void {
    for (const { remotePeer } of this.node.getConnections().filter(isRelayed)) {
      const site = siteIdOf(remotePeer);
      dialDirectly(this.node, site, this.addressesOf(site)).catch(() => undefined);
    }
  }

  #renew(): void {
    this.reservations.forgetAll();
    for (const relay of this.#relayingMembers) void this.#reserve(relay);
  }

  /** A relay spends its own bandwidth, so circuits are closed as soon as there is a direct connection. */
  #preferDirect({ remotePeer }: Connection): void {
    const open = openConnections(this.node, siteIdOf(remotePeer));
    if (open.every(isRelayed)) return;
    for (const connection of open.filter(isRelayed))
      connection.abort(new Error('there is a direct connection'));
  }
}
