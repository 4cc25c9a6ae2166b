import type { LinkGraph, Vertex } from './link-graph.ts';
import type { Burden, Replay } from './replay.ts';
import type { Station } from './wire.ts';

const WINDOW_MS = 60_000;
const HEARTBEAT_MS = 1_000;
/** Around each of gossipsub's messages: its length and topic, a yamux header, and Noise's length and tag. */
const FRAME_BYTES = 33 + 12 + 18;
/** A SHA-256, as a field. */
const ID_BYTES = 34;
/** At each heartbeat, the ids of the last three go to six of the links outside the mesh, or to a quarter of them. */
const IHAVE = { heartbeats: 3, leastLinks: 6, shareOfLinks: 0.25 };
/** On getting a message this large, a gateway tells its mesh not to send it. Mostly that comes too late. */
const IDONTWANT_FROM_BYTES = 512;

/** What a gateway gets for each message that anyone publishes, on average over the authors. */
interface Exposure {
  burden: Burden;
  copies: number;
  /** How many links announce it at each heartbeat. */
  announcers: number;
}

/** Works out the bytes of gossip that each gateway receives, from what is published and how they are linked. */
export class GossipMeter {
  #window = emptyWindow(Number.NEGATIVE_INFINITY);
  #exposures: Exposure[] = [];
  #graphRevision = -1;
  #heartbeat = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly replay: Replay,
    private readonly graph: LinkGraph<Station>,
  ) {}

  onLinked(...ends: Station[]): void {
    for (const station of ends) {
      const burden = this.#burdenOf(station);
      burden.mostConnections = Math.max(burden.mostConnections, this.graph.at(station).links.size);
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
      graph.graft();
      this.#exposures = [...graph.vertices].map(([station, vertex]) => this.#exposureOf(station, vertex));
    }
    const { bytesPerCopy, bytesPerAnnouncer } = this.#window;
    for (const { burden, copies, announcers } of this.#exposures) {
      const bytes = Math.round(copies * bytesPerCopy + announcers * bytesPerAnnouncer);
      burden.gossipBytes += bytes;
      const perSecond = Math.round((1000 * bytes) / WINDOW_MS);
      burden.peakGossipBytesPerSecond = Math.max(burden.peakGossipBytesPerSecond, perSecond);
    }
  }

  /**
   * An author sends to all its links. Everyone else passes it on to its mesh, except to the author and to
   * whoever sent it.
   */
  #exposureOf(station: Station, { links, mesh }: Vertex<Station>): Exposure {
    const sites = this.graph.vertices.size;
    let [copies, announcers] = [links.size / sites, 0];
    for (const other of links) {
      const theirs = this.graph.at(other);
      const outside = theirs.links.size - theirs.mesh.size;
      const heardFromUs = (1 - theirs.links.size / (sites - 1)) / theirs.mesh.size;
      if (mesh.has(other)) copies += ((sites - 2) / sites) * (1 - heardFromUs);
      else announcers += Math.min(1, Math.max(IHAVE.leastLinks / outside, IHAVE.shareOfLinks));
    }
    return { burden: this.#burdenOf(station), copies, announcers };
  }

  #burdenOf({ site }: Station): Burden {
    const { burdens } = this.replay;
    const burden = burdens.get(site) ?? { gossipBytes: 0, peakGossipBytesPerSecond: 0, mostConnections: 0 };
    burdens.set(site, burden);
    return burden;
  }
}

function emptyWindow(endMs: number): { endMs: number; bytesPerCopy: number; bytesPerAnnouncer: number } {
  return { endMs, bytesPerCopy: 0, bytesPerAnnouncer: 0 };
}
