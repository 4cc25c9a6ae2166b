import { isMeasurable } from '@intertie/core';
import type { SiteId } from '@intertie/protocol';

/** A long transfer is reported this often, so that a wrong guess at the link's speed is soon put right. */
const REPORT_EVERY_MS = 5_000;

interface BusyPeriod {
  requests: number;
  sinceMs: number;
  bytes: number;
}

/** Measures how fast files go to each peer. Requests that overlap share the link, so they are measured together. */
export class SendMeter {
  readonly #periods = new Map<SiteId, BusyPeriod>();

  constructor(
    private readonly onMeasured: (peer: SiteId, bytes: number, ms: number) => void,
    private readonly nowMs: () => number = () => performance.now(),
  ) {}

  begin(peer: SiteId): void {
    const period = this.#periods.get(peer) ?? { requests: 0, sinceMs: this.nowMs(), bytes: 0 };
    period.requests++;
    this.#periods.set(peer, period);
  }

  count(peer: SiteId, bytes: number): void {
    const period = this.#periods.get(peer);
    if (!period) return;
    period.bytes += bytes;
    if (this.nowMs() - period.sinceMs >= REPORT_EVERY_MS) this.#report(peer, period);
  }

  end(peer: SiteId): void {
    const period = this.#periods.get(peer);
    if (!period || --period.requests > 0) return;
    this.#periods.delete(peer);
    this.#report(peer, period);
  }

  #report(peer: SiteId, period: BusyPeriod): void {
    const nowMs = this.nowMs();
    if (isMeasurable(period.bytes, nowMs - period.sinceMs))
      this.onMeasured(peer, period.bytes, nowMs - period.sinceMs);
    period.sinceMs = nowMs;
    period.bytes = 0;
  }
}
