import { slurmIndexKeys, type Write } from '@intertie/core';
import type { Store } from '../store/store.ts';

const BATCH_ROWS = 1_000;

/** Removes the records of Slurm jobs, and of copies, of which nothing has been heard since this uptime. */
export async function expireTravelRecords(store: Store, byUptimeMs: number): Promise<void> {
  for await (const page of store.pages('slurmJob', { limit: BATCH_ROWS })) {
    const old = page.filter(([, { reportedAtUptimeMs }]) => reportedAtUptimeMs <= byUptimeMs);
    const writes = old.flatMap(([key, record]): Write[] => [
      { table: 'slurmJob', key },
      ...slurmIndexKeys(key, record).map((indexKey): Write => ({ table: 'slurmJobIndex', key: indexKey })),
    ]);
    if (writes.length > 0) await store.write(writes);
  }
  for await (const page of store.pages('closedCopy', { limit: BATCH_ROWS })) {
    const old = page.filter(([, { closed }]) => (closed?.atUptimeMs ?? 0) <= byUptimeMs);
    if (old.length > 0) await store.write(old.map(([key]) => ({ table: 'closedCopy', key })));
  }
}
