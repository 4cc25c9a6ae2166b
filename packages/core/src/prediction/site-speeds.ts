import type { RuntimeEstimate, SiteId } from '@intertie/protocol';
import type { Stored, TableWriter } from '../context/context.ts';
import { getOrCreate } from '../util/collections.ts';
import { HOME_SLOWNESS, type Slowness, slownessFrom, withRatio } from './slowness.ts';

/** Below this a runtime is mostly start-up, and says nothing of a site's speed. */
const MIN_SAMPLE_MS = 200;
/** A site's gossip about itself counts for at most this many samples, and only until we have as many of our own. */
const GOSSIP_SAMPLES = 8;

interface Peer {
  logRatios: readonly number[];
  estimates: readonly RuntimeEstimate[];
  /** Cached until `logRatios` or `estimates` changes. */
  slowness: Slowness | undefined;
}

export type SpeedTables = {
  /** The logarithms of the latest ratios of a runtime at a peer to that of the same work at home. */
  slowness: number[];
};

/** Learns each peer's speed relative to home's, from workloads that ran at both, as we observed or it gossiped. */
export class SiteSpeeds {
  readonly #peers = new Map<SiteId, Peer>();

  constructor(
    private readonly self: SiteId,
    private readonly records: TableWriter<SpeedTables>,
    stored: Stored<SpeedTables>,
    /** The usual runtime of a workload at home, if it has run here. */
    private readonly homeMsOf: (workload: number) => number | undefined,
  ) {
    for (const [site, logRatios] of stored.slowness) this.#peer(site as SiteId).logRatios = logRatios;
  }

  slownessOf(site: SiteId): Slowness {
    if (site === this.self) return HOME_SLOWNESS;
    const peer = this.#peer(site);
    peer.slowness ??= this.#compute(peer);
    return peer.slowness;
  }

  compare(site: SiteId, thereMs: number, homeMs: number): void {
    if (Math.min(thereMs, homeMs) < MIN_SAMPLE_MS) return;
    const peer = this.#peer(site);
    const logRatios = withRatio(peer.logRatios, thereMs / homeMs);
    [peer.logRatios, peer.slowness] = [logRatios, undefined];
    this.records.put('slowness', site, logRatios);
  }

  receive(site: SiteId, estimates: readonly RuntimeEstimate[]): void {
    const peer = this.#peer(site);
    if (peer.estimates !== estimates && peer.logRatios.length < GOSSIP_SAMPLES) peer.slowness = undefined;
    peer.estimates = estimates;
  }

  estimateBy(site: SiteId, workload: number): RuntimeEstimate | undefined {
    return this.#peers.get(site)?.estimates.find((estimate) => estimate.workload === workload);
  }

  /** The first peer that has gossiped a runtime for the workload, with that runtime. */
  anyEstimate(workload: number): { site: SiteId; estimate: RuntimeEstimate } | undefined {
    for (const [site, { estimates }] of this.#peers) {
      for (const estimate of estimates) if (estimate.workload === workload) return { site, estimate };
    }
    return undefined;
  }

  #compute({ logRatios, estimates }: Peer): Slowness {
    if (logRatios.length >= GOSSIP_SAMPLES) return slownessFrom(logRatios);
    const all = [...logRatios];
    for (const { workload, medianMs, spread, samples } of estimates) {
      const homeMs = this.homeMsOf(workload);
      if (homeMs === undefined || Math.min(homeMs, medianMs) < MIN_SAMPLE_MS) continue;
      // Gossip has only a summary, so make samples one standard deviation above and below its median, in turn.
      for (let run = 0; run < Math.min(samples, GOSSIP_SAMPLES); run++)
        all.push(Math.log(medianMs / homeMs) + (-1) ** run * spread);
    }
    return slownessFrom(all, Math.min(all.length, GOSSIP_SAMPLES));
  }

  #peer(site: SiteId): Peer {
    return getOrCreate(this.#peers, site, () => ({ logRatios: [], estimates: [], slowness: undefined }));
  }
}
