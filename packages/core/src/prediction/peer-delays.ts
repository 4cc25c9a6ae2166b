import type { SiteId } from '@intertie/protocol';
import type { Stored, TableWriter } from '../context/records.ts';
import { type LogStats, medianOf, withSample } from './log-stats.ts';

const ASSUMED = { startMs: 100, bytesPerMs: 25_000 };
/** Fewer bytes than this say how long a start takes, and more say how fast the link is. */
const LARGE_TRANSFER_BYTES = 8 * 2 ** 20;
/** However well the start delay seems to explain a wait, the transfer took this share of it. */
const LEAST_TRANSFER_SHARE = 0.05;

export interface Delays {
  startMs?: LogStats;
  bytesPerMs?: LogStats;
}

export type DelayTables = { delay: Delays };

/** What going to each peer costs beyond the task's own runtime. */
export class PeerDelays {
  readonly #bySite: Map<string, Delays>;

  constructor(
    private readonly records: TableWriter<DelayTables>,
    stored: Stored<DelayTables>,
  ) {
    this.#bySite = stored.delay;
  }

  expectedMs(site: SiteId, bytes: number): number {
    const startMs = this.#bySite.get(site)?.startMs;
    return (startMs ? medianOf(startMs) : ASSUMED.startMs) + this.transferMs(site, bytes);
  }

  transferMs(site: SiteId, bytes: number): number {
    const bytesPerMs = bytes > 0 ? this.#bySite.get(site)?.bytesPerMs : undefined;
    return bytes / (bytesPerMs ? medianOf(bytesPerMs) : ASSUMED.bytesPerMs);
  }

  /** `delayMs` is from the offer to the report of the end, less the runtime. `bytes` had to cross meanwhile. */
  observe(site: SiteId, delayMs: number, bytes: number): void {
    const delays = this.#bySite.get(site) ?? {};
    const tookMs = Math.max(1, delayMs);
    if (bytes < LARGE_TRANSFER_BYTES) delays.startMs = withSample(delays.startMs, tookMs);
    else {
      const transferMs = Math.max(tookMs - this.expectedMs(site, 0), LEAST_TRANSFER_SHARE * tookMs);
      delays.bytesPerMs = withSample(delays.bytesPerMs, bytes / transferMs);
    }
    this.#bySite.set(site, delays);
    this.records.put('delay', site, delays);
  }
}
