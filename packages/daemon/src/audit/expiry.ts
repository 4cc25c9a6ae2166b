import { setTimeout as sleep } from 'node:timers/promises';
import { auditKeys, DAY_MS, HOUR_MS, type Retention, type Tables, timeKey, type Write } from '@intertie/core';
import type { Logger } from 'pino';
import type { Store } from '../store/store.ts';

const SWEEPS = { perPeriod: 4, longestGapMs: HOUR_MS };
/** A batch is small, so that the core's own writes do not wait long behind it. */
const BATCH_ROWS = 1_000;

/** A row must be old by both the date and the gateway's uptime, so that a wrongly set clock cannot expire it early. */
interface Cutoff {
  wallMs: number;
  uptimeMs: number;
}

/** Removes the audit entries, and the daily usage records, that ended before the cutoff. */
export async function expireAudit(store: Store, cutoff: Cutoff, signal?: AbortSignal): Promise<void> {
  if (cutoff.uptimeMs < 0) return;
  const sweep = async <Name extends 'audit' | 'usage'>(
    table: Name,
    beforeAt: number,
    alsoRemove: (row: Tables[Name]) => Write[],
  ): Promise<void> => {
    for await (const rows of store.pages(table, { lte: timeKey(beforeAt), limit: BATCH_ROWS })) {
      if (signal?.aborted) return;
      const old = rows.filter(([, { endedAtUptimeMs = 0 }]) => endedAtUptimeMs <= cutoff.uptimeMs);
      if (old.length > 0)
        await store.write(old.flatMap(([key, row]) => [{ table, key }, ...alsoRemove(row)]));
    }
  };
  await sweep('audit', cutoff.wallMs, (entry) => [{ table: 'auditIndex', key: auditKeys(entry).byAttempt }]);
  await sweep('usage', cutoff.wallMs - DAY_MS, () => []);
}

/** Expires old entries now, and then hourly or four times in the retention period, until the signal aborts. */
export async function expireAuditRegularly(
  store: Store,
  retention: Retention,
  keepMs: () => number,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    const cutoff = { wallMs: Date.now() - keepMs(), uptimeMs: retention.uptimeMs - keepMs() };
    await expireAudit(store, cutoff, signal).catch((err) =>
      log.error({ err }, 'old audit entries could not be removed'),
    );
    const gapMs = Math.min(keepMs() / SWEEPS.perPeriod, SWEEPS.longestGapMs);
    await sleep(gapMs, undefined, { signal }).catch(() => undefined);
  }
}
