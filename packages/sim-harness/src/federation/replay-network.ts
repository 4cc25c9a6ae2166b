import { type Event, HOUR_MS } from '@intertie/core';
import type { Gossip, PeerMessage, SiteId, Version } from '@intertie/protocol';
import type { Replay } from '../replay/replay.ts';
import type { Site } from '../scenario/model.ts';
import { isColluding, isMember } from '../scenario/site-behaviour.ts';
import { type Endpoint, Network } from '../world/network.ts';
import { falsified } from './falsified-messages.ts';
import { GossipMeter } from './gossip-meter.ts';
import { MessageSizes } from './message-sizes.ts';

/** What gossip's envelope adds: an author's id and a signature. */
const ENVELOPE_BYTES = 123;
/** A rating names a site, and a real site's id is this much longer than a simulated one. */
const LONGER_ID_BYTES = 48;
/** A dial takes this many latencies, for its handshakes: TCP, Noise, the choice of protocols and two streams. */
const LATENCIES_PER_DIAL = 10;
const FORGE_RATINGS_EVERY_MS = HOUR_MS;

export interface ReceivedGossip {
  event: Event;
  atMs: number;
}

export interface NetworkSite extends Endpoint {
  site: Site;
  /** Delivers gossip. Unlike an event given to `dispatch`, the gateway may handle it later. */
  receiveGossip(gossip: ReceivedGossip): void;
  readonly hasWaitingTasks: boolean;
}

/** The network of a replay. Links lose nothing, and gossip reaches every connected site after one latency. */
export class ReplayNetwork extends Network<NetworkSite> {
  readonly #sites = new Map<SiteId, NetworkSite>();
  readonly #online = new Set<NetworkSite>();
  readonly #forgesRatingsAtMs = new Map<NetworkSite, number>();
  /** Each site's latest advert that was counted as traffic but not delivered, because no task was waiting. */
  readonly #heldBack = new Map<NetworkSite, () => void>();
  readonly #sizes = new MessageSizes();
  readonly #meter: GossipMeter<NetworkSite>;

  constructor(private readonly replay: Replay) {
    super(replay.time, LATENCIES_PER_DIAL * replay.scenario.network.latency);
    this.#meter = new GossipMeter(replay, this.graph);
  }

  open(nodes: readonly NetworkSite[]): void {
    const { time } = this.replay;
    for (const node of nodes) {
      const { joins_at, leaves_at } = node.site;
      this.#sites.set(node.id, node);
      this.#updateMembership(node);
      for (const atMs of [joins_at, leaves_at])
        if (atMs !== undefined) time.after(atMs - time.nowMs, () => this.#updateMembership(node));
    }
  }

  close(): void {
    this.#meter.settle();
  }

  protected canReach(from: NetworkSite, to: NetworkSite): boolean {
    return this.#online.has(from) && this.#online.has(to);
  }

  override connect(one: NetworkSite, other: NetworkSite): void {
    super.connect(one, other);
    this.#meter.onLinked(one, other);
  }

  send(from: NetworkSite, to: SiteId, message: PeerMessage): void {
    const receiver = this.#sites.get(to);
    if (!receiver || !this.graph.has(from, receiver)) return;
    if (message.kind === 'offer') this.replay.traffic.offers += message.tasks.length;
    const event = this.#sent(from, message, 1, false);
    this.replay.time.after(this.replay.scenario.network.latency, () => receiver.dispatch(event));
  }

  publish(from: NetworkSite, gossip: Gossip): void {
    if (!this.#online.has(from) || this.#online.size < 2) return;
    if (gossip.kind === 'advert') this.#publishForgedRatings(from, gossip.load.version);
    const reached = from.links.keepsAll ? this.#online : this.graph.reachedFrom(from);
    if (reached.size < 2) return;
    const event = this.#sent(from, gossip, reached.size - 1, true);
    const { time, scenario } = this.replay;
    const deliver = (): void => {
      const received = { event, atMs: time.nowMs };
      for (const receiver of reached) if (receiver !== from) receiver.receiveGossip(received);
    };
    if (gossip.kind === 'advert' && !from.links.keepsAll && this.#isWindingDown()) {
      this.#heldBack.set(from, deliver);
      return;
    }
    if (gossip.kind === 'advert' && this.#heldBack.size > 0) {
      for (const earlier of this.#heldBack.values()) time.after(0, earlier);
      this.#heldBack.clear();
    }
    time.after(scenario.network.latency, deliver);
  }

  /** The last jobs may run for days. Adverts matter in that time only if one of those jobs fails. */
  #isWindingDown(): boolean {
    const { time, jobs } = this.replay;
    if (time.nowMs <= (jobs.at(-1)?.submitMs ?? 0)) return false;
    for (const node of this.#online) if (node.hasWaitingTasks) return false;
    return true;
  }

  /** A colluding site's real ratings may never change, so it publishes forged ones along with its adverts. */
  #publishForgedRatings(from: NetworkSite, version: Version): void {
    const { nowMs } = this.replay.time;
    if (!isColluding(from.site, nowMs) || nowMs < (this.#forgesRatingsAtMs.get(from) ?? nowMs)) return;
    this.#forgesRatingsAtMs.set(from, nowMs + FORGE_RATINGS_EVERY_MS);
    this.publish(from, { kind: 'ratings', version, ratings: [] });
  }

  /** Links or unlinks a site, as it joins or leaves the federation. */
  #updateMembership(node: NetworkSite): void {
    const joins = isMember(node.site, this.replay.time.nowMs);
    if (joins === this.#online.has(node)) return;
    this.#online.delete(node);
    for (const other of this.#online) {
      if (!joins) this.disconnect(node, other);
      else if (node.links.keepsAll) this.connect(node, other);
    }
    if (joins) this.#online.add(node);
  }

  /** Counts the message as traffic, and returns the event that its receivers get. */
  #sent({ site, id, links }: NetworkSite, honest: PeerMessage, copies: number, isGossip: boolean): Event {
    const { traffic, time } = this.replay;
    const message = falsified(honest, site, time.nowMs, this.#sites.values());
    traffic.messages += copies;
    const bytes = this.#sizes.bytesOf(message, isGossip && !links.keepsAll) + (isGossip ? ENVELOPE_BYTES : 0);
    traffic.bytes += copies * bytes;
    if (isGossip)
      this.#meter.count(bytes + (message.kind === 'ratings' ? LONGER_ID_BYTES * message.ratings.length : 0));
    return { kind: 'message', from: id, message };
  }
}
