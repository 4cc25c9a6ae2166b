import type { Event } from '@intertie/core';
import { codecs, type PeerMessage, type SiteId } from '@intertie/protocol';
import { logUniform, pick, type Uniform } from '../util/seeds.ts';
import type { VirtualTime } from '../world/virtual-time.ts';

const LATENCY_MS = 10;

/** The chance of each fault, for each message. */
export interface MessageFaults {
  loss: number;
  repetition: number;
  /** A delayed message is overtaken by later ones. */
  delay: number;
  maxDelayMs: number;
}

export const NO_MESSAGE_FAULTS: MessageFaults = { loss: 0, repetition: 0, delay: 0, maxDelayMs: LATENCY_MS };

interface Endpoint {
  id: SiteId;
  isUp: boolean;
  rollbacks: number;
  deliver(event: () => Event): void;
}

interface Packet<Site> {
  from: Site;
  to: Site;
  bytes: Uint8Array;
  /** Only an offer has this: how often its receiver had been rolled back when it was sent. */
  rollbacks?: number;
}

/** Loses, repeats and reorders messages, so that the hand-off cannot rely on TCP's guarantees. */
export class FaultyNetwork<Site extends Endpoint> {
  messageFaults = NO_MESSAGE_FAULTS;
  readonly sites: Site[] = [];
  /** An entry "a>b" means that what a sends to b is lost, and neither is told. */
  readonly #blocked = new Set<string>();
  /** Links that are down, of which both ends are told. */
  readonly #cut = new Set<string>();
  readonly #linked = new Set<string>();
  /** Every direct message so far, for `resendOld`. */
  readonly #sentPackets: Packet<Site>[] = [];

  constructor(
    private readonly time: VirtualTime,
    private readonly uniform: Uniform,
  ) {}

  site(id: string): Site {
    const site = this.sites.find((each) => each.id === id);
    if (!site) throw new Error(`there is no site ${id}`);
    return site;
  }

  send(from: Site, to: string, message: PeerMessage): void {
    const receiver = this.site(to);
    const rollbacks = message.kind === 'offer' ? receiver.rollbacks : undefined;
    const packet = { from, to: receiver, bytes: codecs.peerMessage.encode(message), rollbacks };
    this.#sentPackets.push(packet);
    this.#transmit(packet);
  }

  publish(from: Site, message: PeerMessage): void {
    const bytes = codecs.peerMessage.encode(message);
    for (const to of this.sites) this.#transmit({ from, to, bytes });
  }

  /** Sends some old messages again, however long ago they were answered. */
  resendOld(count: number): void {
    for (let left = this.#sentPackets.length > 0 ? count : 0; left > 0; left--)
      this.#transmit(pick(this.#sentPackets, this.uniform));
  }

  blockOneWay(from: Site, to: Site): void {
    this.#blocked.add(`${from.id}>${to.id}`);
  }

  cut(one: Site, other: Site): void {
    this.#cut.add(`${one.id}>${other.id}`).add(`${other.id}>${one.id}`);
    this.refresh();
  }

  /** The link goes down, and is dialled again at once. */
  hangUp(one: Site, other: Site): void {
    if (!this.#linked.delete(`${one.id}>${other.id}`)) return;
    this.#linked.delete(`${other.id}>${one.id}`);
    one.deliver(() => ({ kind: 'disconnected', site: other.id }));
    other.deliver(() => ({ kind: 'disconnected', site: one.id }));
    this.time.after(LATENCY_MS, () => this.refresh());
  }

  heal(): void {
    this.#blocked.clear();
    this.#cut.clear();
    this.refresh();
  }

  /** Tells each gateway of the links that have come or gone. */
  refresh(): void {
    for (const site of this.sites) {
      for (const other of this.sites) {
        const link = `${site.id}>${other.id}`;
        const up = site !== other && site.isUp && other.isUp && !this.#cut.has(link);
        if (up === this.#linked.has(link)) continue;
        if (up) this.#linked.add(link);
        else this.#linked.delete(link);
        site.deliver(() => ({ kind: up ? 'connected' : 'disconnected', site: other.id }));
      }
    }
  }

  carries(from: string, to: string): boolean {
    return this.#linked.has(`${from}>${to}`) && !this.#blocked.has(`${from}>${to}`);
  }

  #transmit({ from, to, bytes, rollbacks }: Packet<Site>): void {
    const { loss, repetition, delay, maxDelayMs } = this.messageFaults;
    if (!this.carries(from.id, to.id) || this.uniform() < loss) return;
    do {
      const delayMs =
        this.uniform() < delay ? Math.ceil(logUniform(LATENCY_MS, maxDelayMs, this.uniform)) : LATENCY_MS;
      // The message goes to whichever process of the gateway runs by then, so that it can outlive a crash.
      this.time.after(delayMs, () => {
        // A real offer is sent once, on one connection. A rolled-back host could not tell a copy from a new offer.
        if (rollbacks !== undefined && rollbacks !== to.rollbacks) return;
        to.deliver(() => ({ kind: 'message', from: from.id, message: codecs.peerMessage.decode(bytes) }));
      });
    } while (this.uniform() < repetition);
  }
}
