import type { SiteId } from '@intertie/protocol';
import type { StoredMap } from '../context/stored-map.ts';
import { type LogStats, medianOf, withSample } from './log-stats.ts';

const ASSUMED = { startMs: 100, bytesPerMs: 25_000 };
/** A smaller transfer measures the start delay, and a larger one measures the link's speed. */
const LARGE_TRANSFER_BYTES = 8 * 2 ** 20;
/** At least this share of a delay is attributed to the transfer, even if the start delay could explain it all. */
const LEAST_TRANSFER_SHARE = 0.05;

export interface Delays {
  startMs?: LogStats;
  bytesPerMs?: LogStats;
}

/** Learns each peer's start delay and transfer speed, which a task pays on top of its own runtime. */
export class PeerDelays {
  constructor(private readonly bySite: StoredMap<Delays>) {}

  expectedMs(site: SiteId, bytes: number): number {
    const startMs = this.bySite.get(site)?.startMs;
    return (startMs ? medianOf(startMs) : ASSUMED.startMs) + this.transferMs(site, bytes);
  }

  transferMs(site: SiteId, bytes: number): number {
    const bytesPerMs = bytes > 0 ? this.bySite.get(site)?.bytesPerMs : undefined;
    return bytes / (bytesPerMs ? medianOf(bytesPerMs) : ASSUMED.bytesPerMs);
  }

  /** `delayMs` is the time from the offer to the reported end, less the runtime. `bytes` is the inputs' size. */
  observe(site: SiteId, delayMs: number, bytes: number): void {
    const delays = this.bySite.get(site) ?? {};
    const tookMs = Math.max(1, delayMs);
    if (bytes < LARGE_TRANSFER_BYTES) delays.startMs = withSample(delays.startMs, tookMs);
    else {
      const transferMs = Math.max(tookMs - this.expectedMs(site, 0), LEAST_TRANSFER_SHARE * tookMs);
      delays.bytesPerMs = withSample(delays.bytesPerMs, bytes / transferMs);
    }
    this.bySite.set(site, delays);
  }
}
