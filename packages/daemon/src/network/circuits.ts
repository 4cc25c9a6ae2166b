// What we need of libp2p's circuit relay, beyond what it offers by itself.
import { DAY_MS } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';
import { LIMITS } from '@intertie/protocol';
import { circuitRelayTransport } from '@libp2p/circuit-relay-v2';
import type { Connection } from '@libp2p/interface';
import { peerIdFromString } from '@libp2p/peer-id';
import { type Multiaddr, multiaddr } from '@multiformats/multiaddr';

/** When a reservation ends, so do its circuits. */
export const RESERVATION_MS = DAY_MS;

type TransportFactory = ReturnType<typeof circuitRelayTransport>;

export function isRelayed({ remoteAddr }: Connection): boolean {
  return remoteAddr.toString().includes('/p2p-circuit');
}

export function relayOf({ remoteAddr }: Connection): SiteId | undefined {
  return /\/p2p\/(\w+)\/p2p-circuit/.exec(remoteAddr.toString())?.[1] as SiteId | undefined;
}

export function circuitAddress(relay: SiteId, site: SiteId): Multiaddr {
  return multiaddr(`/p2p/${relay}/p2p-circuit/p2p/${site}`);
}

/** libp2p reserves only at relays that are named at the start or that it discovers, and ours are members who say so. */
export class Reservations {
  #store: ReturnType<TransportFactory>['reservationStore'] | undefined;

  readonly transport: TransportFactory = (components) => {
    const transport = circuitRelayTransport({ maxInboundStopStreams: LIMITS.members })(components);
    this.#store = transport.reservationStore;
    return transport;
  };

  async make(relay: SiteId): Promise<void> {
    await this.#store?.addRelay(peerIdFromString(relay), 'configured');
  }

  /** Forgets them on our side only, so that `make` asks each relay again. */
  forgetAll(): void {
    this.#store?.cancelReservations();
  }
}
