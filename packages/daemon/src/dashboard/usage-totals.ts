import type { UsageTotals } from '@intertie/api';
import type { Members } from '@intertie/core';
import { partition, sumBy } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { reportUsage } from '../audit/usage-report.ts';
import type { Store } from '../store/store.ts';
import type { Caller } from '../users/caller.ts';

/** A sum is cached for this many times as long as it took to compute, so that open pages cost the daemon little. */
const CACHE_TIME_FACTOR = 19;

/** The work that the whole site has exchanged with each peer, including removed peers. */
export class UsageTotalsReport {
  readonly #cache = new LRUCache<'totals', UsageTotals>({
    max: 1,
    fetchMethod: async (_key, _stale, { options }) => {
      const beganMs = performance.now();
      const totals = await sumUsage(this.store);
      options.ttl = Math.ceil(CACHE_TIME_FACTOR * (performance.now() - beganMs));
      return totals;
    },
  });

  constructor(
    private readonly store: Store,
    private readonly members: Members,
  ) {}

  /** Only an administrator may list the sites that were removed, so other users get them as one row. */
  async read({ isAdmin }: Caller): Promise<UsageTotals> {
    const totals = await this.#cache.forceFetch('totals');
    const memberIds = new Set<string>(this.members.all().map(({ site }) => site));
    const [current, removed] = partition(totals.peers, ({ peerId }) => memberIds.has(peerId));
    if (isAdmin || removed.length === 0) return totals;
    const together = {
      peerId: '',
      name: 'All removed peers',
      givenCpuHours: sumBy(removed, (peer) => peer.givenCpuHours),
      receivedCpuHours: sumBy(removed, (peer) => peer.receivedCpuHours),
    };
    return { ...totals, peers: [...current, together] };
  }
}

/** Reads the same records as `intertie usage`, so that the two agree. */
async function sumUsage(store: Store): Promise<UsageTotals> {
  const [first] = await store.range('usage', { limit: 1 });
  const peers = new Map<string, UsageTotals['peers'][number]>();
  // A peer that was renamed has a row under each name.
  for (const row of await reportUsage(store, { by: 'peer' }, ({ direction }) => direction !== 'local')) {
    const peerId = row.peerId ?? '';
    const sum = peers.get(peerId) ?? { peerId, name: row.peer ?? '', givenCpuHours: 0, receivedCpuHours: 0 };
    sum.givenCpuHours += row.given.cpuHours;
    sum.receivedCpuHours += row.received.cpuHours;
    peers.set(peerId, sum);
  }
  const since = first ? new Date(first[1].dayAt).toISOString().slice(0, 10) : null;
  return { since, peers: [...peers.values()] };
}
