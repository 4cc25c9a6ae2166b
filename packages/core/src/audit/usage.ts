import { LIMITS } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import { getOrCreate } from '../util/collections.ts';
import { DAY_MS } from '../util/time.ts';
import { type AuditEntry, auditKeys, type Party, timeKey } from './entry.ts';

/** A bound is needed because a peer can invent any number of users. */
const MAX_TALLIES_IN_MEMORY = 4_096;

/** Part of one party's usage on one day, in UTC. A day's total is the sum of all such records. */
export interface DailyUsage extends Party {
  dayAt: number;
  /** The attempts that ended on this day. */
  attempts: number;
  cpuMs: number;
  gpuMs: number;
  /** The uptime at which the last of these attempts ended. */
  endedAtUptimeMs?: number;
}

export type UsageArchive = { usage: DailyUsage };

/**
 * Sums attempts by day, so that a year's report need not read a year's audit trail. A record is never read back: after
 * a restart, or once memory is cleared, the same day and party get a further record.
 */
export class Usage {
  readonly #tallies = new Map<string, { key: string; tally: DailyUsage }>();

  constructor(private readonly context: Context<UsageArchive>) {}

  /** An attempt that ran past midnight is shared among its days. */
  add(entry: AuditEntry, ranMs: number): void {
    if (this.#tallies.size >= MAX_TALLIES_IN_MEMORY) this.#tallies.clear();
    const spanMs = Math.min(ranMs, LIMITS.durationMs);
    // We may have learned of the attempt's start or end some time after it happened.
    const fromAt = Math.min(entry.startedAt ?? entry.endedAt, entry.endedAt - spanMs);
    const toAt = fromAt + spanMs;
    for (let dayAt = Math.floor(fromAt / DAY_MS) * DAY_MS; dayAt <= toAt; dayAt += DAY_MS) {
      const { key, tally } = this.#tallyOf(entry, dayAt);
      const shareMs = Math.min(toAt, dayAt + DAY_MS) - Math.max(fromAt, dayAt);
      tally.cpuMs += entry.cpus * shareMs;
      tally.gpuMs += entry.gpus * shareMs;
      tally.endedAtUptimeMs = entry.endedAtUptimeMs;
      if (toAt < dayAt + DAY_MS) tally.attempts++;
      this.context.put('usage', key, tally);
    }
  }

  #tallyOf(entry: AuditEntry, dayAt: number): { key: string; tally: DailyUsage } {
    const { direction, site, siteName, user } = entry;
    return getOrCreate(this.#tallies, `${dayAt} ${direction} ${site} ${user}`, () => ({
      key: `${timeKey(dayAt)}/${auditKeys(entry).byTime}`,
      tally: { direction, site, siteName, user, dayAt, attempts: 0, cpuMs: 0, gpuMs: 0 },
    }));
  }
}
