import { auditKeys, DAY_MS, HOUR_MS, type Tables, timeKey, type Write } from '@intertie/core';
import type { Logger } from 'pino';
import type { Store } from '../store/store.ts';

const SWEEP_MS = HOUR_MS;
/** Few enough that the core's own writes do not wait long behind them. */
const BATCH_ROWS = 1_000;

type Records = Pick<Store, 'range' | 'write'>;

/** Removes the entries that ended before `cutoffAt`, and the usage of the days that did. */
export async function expireAudit(store: Records, cutoffAt: number, signal?: AbortSignal): Promise<void> {
  const sweep = async <Name extends 'audit' | 'usage'>(
    table: Name,
    beforeAt: number,
    alsoRemove: (row: Tables[Name]) => Write[],
  ): Promise<void> => {
    // From the last key on, since a seek from the start would step over all that was just deleted.
    for (let gte: string | undefined = ''; !signal?.aborted; ) {
      const rows: [string, Tables[Name]][] = await store.range(table, {
        gte,
        lte: timeKey(beforeAt),
        limit: BATCH_ROWS,
      });
      if (rows.length === 0) return;
      await store.write(rows.flatMap(([key, row]) => [{ table, key }, ...alsoRemove(row)]));
      gte = rows.at(-1)?.[0];
    }
  };
  await sweep('audit', cutoffAt, (entry) => [{ table: 'auditIndex', key: auditKeys(entry).byAttempt }]);
  await sweep('usage', cutoffAt - DAY_MS, () => []);
}

/** Sweeps now and every hour. Returns what stops it. */
export function keepAuditBounded(store: Records, keepMs: () => number, log: Logger): () => Promise<void> {
  const stopping = new AbortController();
  let sweeping = Promise.resolve();
  const sweep = (): void => {
    sweeping = sweeping
      .then(() => expireAudit(store, Date.now() - keepMs(), stopping.signal))
      .catch((err) => log.error({ err }, 'old audit entries could not be removed'));
  };
  sweep();
  const timer = setInterval(sweep, SWEEP_MS);
  return () => {
    clearInterval(timer);
    stopping.abort();
    return sweeping;
  };
}
