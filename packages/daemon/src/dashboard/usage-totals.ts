import type { UsageTotals } from '@intertie/api';
import { reportUsage } from '../audit/usage-report.ts';
import type { Store } from '../store/store.ts';

/** A sum is reused for this many times as long as it took, so that open pages take little of the daemon's time. */
const REUSED_TIMES_EFFORT = 20;

type Records = Pick<Store, 'range'>;

/** From the records that `intertie usage` reads, so that the two agree. */
async function sumUsage(store: Records): Promise<UsageTotals> {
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

/** The work that the whole site has exchanged with each peer, removed ones included. */
export class UsageTotalsCache {
  #latest: Promise<UsageTotals> | undefined;
  #staleAtMs = 0;

  constructor(private readonly store: Records) {}

  get(): Promise<UsageTotals> {
    const beganMs = performance.now();
    if (this.#latest && beganMs < this.#staleAtMs) return this.#latest;
    this.#staleAtMs = Number.POSITIVE_INFINITY;
    this.#latest = sumUsage(this.store).finally(() => {
      this.#staleAtMs = beganMs + REUSED_TIMES_EFFORT * (performance.now() - beganMs);
    });
    return this.#latest;
  }
}

/** Only an administrator may list the sites that were removed, so for other users they are one row. */
export function withoutRemovedNames(totals: UsageTotals, isMember: (peerId: string) => boolean): UsageTotals {
  const removed = totals.peers.filter(({ peerId }) => !isMember(peerId));
  if (removed.length === 0) return totals;
  const together = {
    peerId: '',
    name: 'All removed peers',
    givenCpuHours: removed.reduce((sum, peer) => sum + peer.givenCpuHours, 0),
    receivedCpuHours: removed.reduce((sum, peer) => sum + peer.receivedCpuHours, 0),
  };
  return { ...totals, peers: [...totals.peers.filter(({ peerId }) => isMember(peerId)), together] };
}
