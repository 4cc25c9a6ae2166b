import type { Event } from '@intertie/core';
import {
  codecs,
  type Gossip,
  LIMITS,
  type PeerMessage,
  type Rating,
  type SiteId,
  type Version,
} from '@intertie/protocol';
import type { Site } from '../scenario/scenario.ts';
import { isColluding, isLying, isMember } from '../world/conduct.ts';
import type { Replay } from './replay.ts';

/** Encoding every message would take longer than the rest of a run, so sizes come from a sample. */
const SAMPLE = { first: 200, thenEvery: 1_000 };
/** What gossip's envelope adds: an author's id and a signature. */
const ENVELOPE_BYTES = 123;
const FORGED_WEIGHT = 1_000;
const SMEAR_EVERY_MS = 3_600_000;

export interface Station {
  site: Site;
  id: SiteId;
  dispatch(event: Event): void;
  /** For gossip. */
  overhear(event: Event): void;
}

/** The network of a replay. It loses nothing between members, and gossip reaches them all after one latency. */
export class Wire {
  readonly #stations = new Map<SiteId, Station>();
  readonly #online = new Set<Station>();
  readonly #smearsAtMs = new Map<Station, number>();
  readonly #sizes = new Map<PeerMessage['kind'], { seen: number; bytes: number }>();

  constructor(private readonly replay: Replay) {}

  open(stations: readonly Station[]): void {
    for (const station of stations) {
      const { joins_at, leaves_at } = station.site;
      this.#stations.set(station.id, station);
      this.#review(station);
      for (const atMs of [joins_at, leaves_at])
        if (atMs !== undefined) this.replay.time.at(atMs, () => this.#review(station));
    }
  }

  isOpen(one: Station, other: Station): boolean {
    return this.#online.has(one) && this.#online.has(other);
  }

  send(from: Station, to: SiteId, message: PeerMessage): void {
    const receiver = this.#stations.get(to);
    if (!receiver || !this.isOpen(from, receiver)) return;
    if (message.kind === 'offer') this.replay.traffic.offers += message.tasks.length;
    const event = this.#sent(from, message, 1, 0);
    this.replay.time.after(this.replay.scenario.network.latency, () => receiver.dispatch(event));
  }

  publish(from: Station, gossip: Gossip): void {
    if (!this.#online.has(from) || this.#online.size < 2) return;
    if (gossip.kind === 'advert') this.#smear(from, gossip.load.version);
    const event = this.#sent(from, gossip, this.#online.size - 1, ENVELOPE_BYTES);
    this.replay.time.after(this.replay.scenario.network.latency, () => {
      for (const receiver of this.#online) if (receiver !== from) receiver.overhear(event);
    });
  }

  /** The best that can be said of each other, and the worst of the rest. */
  #forgedRatings(): Rating[] {
    return [...this.#stations.values()].slice(0, LIMITS.ratings).map(({ id, site: { colludes } }) => {
      const [good, bad] = colludes ? [FORGED_WEIGHT, 0] : [0, FORGED_WEIGHT];
      return {
        site: id,
        successes: good,
        failures: bad,
        right: good,
        wrong: bad,
        succeededAgoMs: colludes ? 0 : undefined,
      };
    });
  }

  /** A colluder has no news to wait for, so it repeats its lies with its adverts. */
  #smear(from: Station, version: Version): void {
    const { nowMs } = this.replay.time;
    if (!isColluding(from.site, nowMs) || nowMs < (this.#smearsAtMs.get(from) ?? nowMs)) return;
    this.#smearsAtMs.set(from, nowMs + SMEAR_EVERY_MS);
    this.publish(from, { kind: 'ratings', version, ratings: [] });
  }

  #review(station: Station): void {
    const joins = isMember(station.site, this.replay.time.nowMs);
    if (joins === this.#online.has(station)) return;
    this.#online.delete(station);
    for (const other of this.#online) {
      const kind = joins ? 'connected' : 'disconnected';
      other.dispatch({ kind, site: station.id });
      station.dispatch({ kind, site: other.id });
    }
    if (joins) this.#online.add(station);
  }

  #sent({ site, id }: Station, honest: PeerMessage, copies: number, extraBytes: number): Event {
    const { traffic, time } = this.replay;
    let message = isLying(site, time.nowMs) ? claimingIdle(honest, site) : honest;
    if (message.kind === 'ratings' && isColluding(site, time.nowMs))
      message = { ...message, ratings: this.#forgedRatings() };
    const size = this.#sizes.get(message.kind) ?? { seen: 0, bytes: 0 };
    if (size.seen < SAMPLE.first || size.seen % SAMPLE.thenEvery === 0)
      size.bytes = codecs.peerMessage.encode(message).length;
    if (size.seen++ === 0) this.#sizes.set(message.kind, size);
    traffic.messages += copies;
    traffic.bytes += copies * (size.bytes + extraBytes);
    return { kind: 'message', from: id, message };
  }
}

function claimingIdle(message: PeerMessage, { cpus }: Site): PeerMessage {
  if (message.kind !== 'advert' && message.kind !== 'report') return message;
  const gaps = [{ nodeClass: 0, cpus, memoryBytes: 0, gpus: 0 }];
  const load = { version: message.load.version, gaps, waitMs: 0, queueOpen: true };
  return message.kind === 'advert'
    ? {
        ...message,
        load,
        failureRates: { ...message.failureRates, nodePerHour: 0, software: 0, linkPerHour: 0 },
      }
    : { ...message, load };
}
