import type { SiteId } from '@intertie/protocol';
import type { StoredMap } from '../context/stored-map.ts';
import { DAY_MS } from '../util/time.ts';
import { type LogStats, medianOf, withSample } from './log-stats.ts';

/** A link that has not been measured is taken to carry 80 Mbit/s. */
const ASSUMED = { startMs: 100, bytesPerMs: 10_000 };
/** What a host needs to create and sync one more file, whatever its size. */
const FILE_MS = 0.5;
/** A transfer that is both smaller and shorter than this may have gone no further than the socket's buffers. */
const MEASURABLE = { bytes: 32 * 2 ** 20, ms: 1_000 };
/** A few bytes that took long were held up by something other than the link. */
const MIN_MEASURED_BYTES = 2 ** 18;
/** A link that was slow gets no more transfers to be measured by, so its slowness is forgotten after this time. */
const SLOWNESS_KEPT_MS = 7 * DAY_MS;

/** Whether a transfer says anything of its link's speed. */
export function isMeasurable(bytes: number, ms: number): boolean {
  return bytes >= (ms < MEASURABLE.ms ? MEASURABLE.bytes : MIN_MEASURED_BYTES);
}

export interface Delays {
  startMs?: LogStats;
  bytesPerMs?: LogStats;
  /** The gateway's uptime when it last measured the link. */
  measuredAtMs?: number;
}

/** Learns each peer's start delay and link speed, which a task pays on top of its own runtime. */
export class PeerDelays {
  constructor(
    private readonly bySite: StoredMap<Delays>,
    private readonly clock: { readonly uptimeMs: number },
  ) {}

  startMs(site: SiteId): number {
    const startMs = this.bySite.get(site)?.startMs;
    return startMs ? medianOf(startMs) : ASSUMED.startMs;
  }

  transferMs(site: SiteId, bytes: number, files: number): number {
    const bytesPerMs = this.#speedOf(site);
    return bytes / (bytesPerMs ? medianOf(bytesPerMs) : ASSUMED.bytesPerMs) + files * FILE_MS;
  }

  /** `delayMs` is the time from the offer to the reported end, less the runtime, of a task that had little to fetch. */
  observeStart(site: SiteId, delayMs: number): void {
    const delays = this.bySite.get(site);
    this.bySite.set(site, { ...delays, startMs: withSample(delays?.startMs, Math.max(1, delayMs)) });
  }

  /** Learns from bytes that we really sent to the site. */
  observeSent(site: SiteId, bytes: number, ms: number): void {
    const bytesPerMs = withSample(this.#speedOf(site), bytes / Math.max(1, ms));
    this.bySite.set(site, { ...this.bySite.get(site), bytesPerMs, measuredAtMs: this.clock.uptimeMs });
  }

  #speedOf(site: SiteId): LogStats | undefined {
    const { bytesPerMs, measuredAtMs = 0 } = this.bySite.get(site) ?? {};
    const isOld = this.clock.uptimeMs - measuredAtMs > SLOWNESS_KEPT_MS;
    return bytesPerMs && isOld && medianOf(bytesPerMs) < ASSUMED.bytesPerMs ? undefined : bytesPerMs;
  }
}
