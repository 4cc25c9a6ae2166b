import type { NetworkLoad, Replay } from '../replay/replay.ts';
import type { Site } from '../scenario/model.ts';
import { type Uniform, uniformFor } from '../util/seeds.ts';
import type { LinkGraph, Vertex } from '../world/link-graph.ts';

const WINDOW_MS = 60_000;
const HEARTBEAT_MS = 1_000;
/** Each gossipsub message carries this overhead: its length and topic, a yamux header, and Noise's length and tag. */
const FRAME_BYTES = 33 + 12 + 18;
/** A message's id is a SHA-256 hash, encoded as a protobuf field. */
const ID_BYTES = 34;
/** Each heartbeat announces the last three heartbeats' message ids to six links outside the mesh, or to a quarter. */
const IHAVE = { heartbeats: 3, leastLinks: 6, shareOfLinks: 0.25 };
/** On getting a message this large, a gateway tells its mesh not to send it. Mostly that comes too late. */
const IDONTWANT_FROM_BYTES = 512;

const NO_LOAD: NetworkLoad = { gossipBytes: 0, peakGossipBytesPerSecond: 0, mostConnections: 0 };

/** What a gateway gets for each message that anyone publishes, on average over the authors. */
interface ReceiveRate {
  load: NetworkLoad;
  copies: number;
  /** How many links announce the message at each heartbeat. */
  announcers: number;
}

/** Works out the bytes of gossip that each gateway receives, from what is published and how they are linked. */
export class GossipMeter<Node extends { site: Site }> {
  readonly #uniform: Uniform;
  #window = emptyWindow(Number.NEGATIVE_INFINITY);
  #receiveRates: ReceiveRate[] = [];
  #graphRevision = -1;
  #heartbeat = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly replay: Replay,
    private readonly graph: LinkGraph<Node>,
  ) {
    this.#uniform = uniformFor(replay.seed, 'mesh');
  }

  onLinked(...ends: Node[]): void {
    for (const node of ends) {
      const load = this.#loadOf(node);
      load.mostConnections = Math.max(load.mostConnections, this.graph.at(node).links.size);
    }
  }

  /** `bytes` is the size of the signed message. */
  count(bytes: number): void {
    const { time, traffic } = this.replay;
    if (time.nowMs >= this.#window.endMs) {
      this.settle();
      this.#window = emptyWindow(time.nowMs + WINDOW_MS);
    }
    const window = this.#window;
    traffic.published++;
    window.bytesPerCopy += bytes + FRAME_BYTES + (bytes >= IDONTWANT_FROM_BYTES ? FRAME_BYTES + ID_BYTES : 0);
    // The ids of one heartbeat share a frame.
    const heartbeat = Math.floor(time.nowMs / HEARTBEAT_MS);
    const frames = Math.min(heartbeat - this.#heartbeat, IHAVE.heartbeats);
    this.#heartbeat = heartbeat;
    window.bytesPerAnnouncer += IHAVE.heartbeats * ID_BYTES + frames * FRAME_BYTES;
  }

  /** Charges the latest minute's gossip to each gateway, by its links as they now stand. */
  settle(): void {
    const { graph } = this;
    if (this.#graphRevision !== graph.revision) {
      this.#graphRevision = graph.revision;
      graph.graft(this.#uniform);
      this.#receiveRates = [...graph.vertices].map(([node, vertex]) => this.#receiveRateOf(node, vertex));
    }
    const { bytesPerCopy, bytesPerAnnouncer } = this.#window;
    for (const { load, copies, announcers } of this.#receiveRates) {
      const bytes = Math.round(copies * bytesPerCopy + announcers * bytesPerAnnouncer);
      load.gossipBytes += bytes;
      const perSecond = Math.round((1000 * bytes) / WINDOW_MS);
      load.peakGossipBytesPerSecond = Math.max(load.peakGossipBytesPerSecond, perSecond);
    }
  }

  /**
   * An author sends to all its links. Everyone else passes it on to its mesh, except to the author and to
   * whoever sent it.
   */
  #receiveRateOf(node: Node, { links, mesh }: Vertex<Node>): ReceiveRate {
    const sites = this.graph.vertices.size;
    let [copies, announcers] = [links.size / sites, 0];
    for (const other of links) {
      const theirs = this.graph.at(other);
      const linksOutsideMesh = theirs.links.size - theirs.mesh.size;
      const heardFromUs = (1 - theirs.links.size / (sites - 1)) / theirs.mesh.size;
      if (mesh.has(other)) copies += ((sites - 2) / sites) * (1 - heardFromUs);
      else announcers += Math.min(1, Math.max(IHAVE.leastLinks / linksOutsideMesh, IHAVE.shareOfLinks));
    }
    return { load: this.#loadOf(node), copies, announcers };
  }

  #loadOf({ site }: Node): NetworkLoad {
    const { networkLoads } = this.replay;
    const load = networkLoads.get(site) ?? { ...NO_LOAD };
    networkLoads.set(site, load);
    return load;
  }
}

function emptyWindow(endMs: number): { endMs: number; bytesPerCopy: number; bytesPerAnnouncer: number } {
  return { endMs, bytesPerCopy: 0, bytesPerAnnouncer: 0 };
}
