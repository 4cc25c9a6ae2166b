import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { ReportedEvidence } from './gossiped-ratings.ts';

/** The pause between probes, in leases. With the default lease it is from a minute to two hours. */
const PAUSE_LEASES = { least: 0.1, most: 12 };
/** The next pause is this many times as long as the site has been avoided. */
const PAUSE_GROWTH = 2;
/** A reported success at the site divides the pause by this. More frequent probes are all that a lie can cost us. */
const SPEED_UP_AFTER_REPORTED_SUCCESS = 16;
/** Jitter stops gateways that were warned together from all probing together. */
const JITTER = 0.5;

interface AvoidedPeriod {
  sinceMs: number;
  probedAtMs: number;
  jitter: number;
}

/** Decides when to send a probe task to a site that we avoid, to learn whether it has been repaired. */
export class Probes {
  readonly #periods = new Map<SiteId, AvoidedPeriod>();

  constructor(private readonly context: Context) {}

  setAvoided(site: SiteId, avoided: boolean): void {
    const { nowMs } = this.context;
    if (!avoided) this.#periods.delete(site);
    else if (!this.#periods.has(site))
      this.#periods.set(site, { sinceMs: nowMs, probedAtMs: nowMs, jitter: 1 });
  }

  /** `isRecovering` means that the latest outcome there was good. The more sites avoid it, the less often each probes. */
  dueAtMs(
    site: SiteId,
    isRecovering: boolean,
    { avoiders, lastSuccessAtMs }: ReportedEvidence,
  ): number | undefined {
    const period = this.#periods.get(site);
    if (!period) return undefined;
    const { sinceMs, probedAtMs, jitter } = period;
    const { leaseMs } = this.context.settings;
    const leastMs = PAUSE_LEASES.least * leaseMs;
    const avoidedMs = probedAtMs - sinceMs;
    // A long task may be in flight, so a success shortens the pause to a lease, and not to nothing.
    if (isRecovering) return probedAtMs + Math.min(leastMs + avoidedMs, leaseMs);
    const pauseMs =
      jitter * (1 + avoiders) * Math.min(leastMs + PAUSE_GROWTH * avoidedMs, PAUSE_LEASES.most * leaseMs);
    return (
      probedAtMs +
      Math.max(leastMs, lastSuccessAtMs > probedAtMs ? pauseMs / SPEED_UP_AFTER_REPORTED_SUCCESS : pauseMs)
    );
  }

  isPastMinPause(site: SiteId): boolean {
    const { nowMs, settings } = this.context;
    return nowMs - (this.#periods.get(site)?.probedAtMs ?? nowMs) >= PAUSE_LEASES.least * settings.leaseMs;
  }

  sent(site: SiteId): void {
    const period = this.#periods.get(site);
    if (period) [period.probedAtMs, period.jitter] = [this.context.nowMs, this.context.random.factor(JITTER)];
  }
}
