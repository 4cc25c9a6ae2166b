// This file handles connections through a relay, which libp2p calls circuits.
import { LIMITS, type SiteId } from '@intertie/protocol';
import { circuitRelayTransport } from '@libp2p/circuit-relay-v2';
import type { Connection } from '@libp2p/interface';
import { peerIdFromString } from '@libp2p/peer-id';

type TransportFactory = ReturnType<typeof circuitRelayTransport>;

export function isRelayed({ remoteAddr }: Connection): boolean {
  return remoteAddr.toString().includes('/p2p-circuit');
}

export function relayOf({ remoteAddr }: Connection): SiteId | undefined {
  return /\/p2p\/(\w+)\/p2p-circuit/.exec(remoteAddr.toString())?.[1] as SiteId | undefined;
}

/** A site can be reached through a relay only while it holds a reservation there. */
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

  /** Forgets the reservations on this side only, so that `make` asks each relay again. */
  forgetAll(): void {
    this.#store?.cancelReservations();
  }
}
