import { auditKeys, DAY_MS, HOUR_MS, type Tables, timeKey, type Write } from '@intertie/core';
import type { Logger } from 'pino';
import type { Store } from '../store/store.ts';

const SWEEPS = { perPeriod: 4, longestGapMs: HOUR_MS };
/** Few enough that the core's own writes do not wait long behind them. */
const BATCH_ROWS = 1_000;

type Records = Pick<Store, 'range' | 'write'>;

/** One moment, by the date and by the gateway's uptime. The date finds old rows, and the uptime proves them old. */
export interface Cutoff {
  wallMs: number;
  uptimeMs: number;
}

/** Removes the entries that ended before the cutoff, and the usage of the days that did. */
export async function expireAudit(store: Records, cutoff: Cutoff, signal?: AbortSignal): Promise<void> {
  if (cutoff.uptimeMs < 0) return;
  const sweep = async <Name extends 'audit' | 'usage'>(
    table: Name,
    beforeAt: number,
    alsoRemove: (row: Tables[Name]) => Write[],
  ): Promise<void> => {
    for (let gte = ''; !signal?.aborted; ) {
      const rows = await store.range(table, { gte, lte: timeKey(beforeAt), limit: BATCH_ROWS });
      const last = rows.at(-1);
      if (!last) return;
      const old = rows.filter(([, { endedAtUptimeMs = 0 }]) => endedAtUptimeMs <= cutoff.uptimeMs);
      if (old.length > 0)
        await store.write(old.flatMap(([key, row]) => [{ table, key }, ...alsoRemove(row)]));
      // The least key that comes after the last one.
      gte = `${last[0]}\0`;
    }
  };
  await sweep('audit', cutoff.wallMs, (entry) => [{ table: 'auditIndex', key: auditKeys(entry).byAttempt }]);
  await sweep('usage', cutoff.wallMs - DAY_MS, () => []);
}

/** Sweeps now, and then every hour or four times in the period. Returns what stops it. */
export function keepAuditBounded(
  store: Records,
  uptimeMs: () => number,
  keepMs: () => number,
  log: Logger,
): () => Promise<void> {
  const stopping = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const sweep = async (): Promise<void> => {
    const cutoff = { wallMs: Date.now() - keepMs(), uptimeMs: uptimeMs() - keepMs() };
    await expireAudit(store, cutoff, stopping.signal).catch((err) =>
      log.error({ err }, 'old audit entries could not be removed'),
    );
    if (stopping.signal.aborted) return;
    const gapMs = Math.min(keepMs() / SWEEPS.perPeriod, SWEEPS.longestGapMs);
    timer = setTimeout(() => {
      sweeping = sweep();
    }, gapMs);
  };
  let sweeping = sweep();
  return () => {
    clearTimeout(timer);
    stopping.abort();
    return sweeping;
  };
}
