import type { PeerInfo, UsageTotals } from '@intertie/api';
import { day } from './format.ts';
import { gateway } from './gateway.ts';

export interface Partners {
  /** The members. Their CPU-hours are the totals of `intertie usage`, and not the balances that order guests. */
  peers: PeerInfo[];
  /** Sites that exchanged work with this one, and are no longer members. */
  removed: UsageTotals['peers'];
  /** Says what the CPU-hours cover, as in "all users, since Mar 2, 2026". */
  usageScope: string;
}

export async function loadPartners(): Promise<Partners> {
  const [members, usage] = await Promise.all([gateway.peers(), gateway.usageTotals()]);
  const unmatched = new Map(usage.peers.map((each) => [each.peerId, each]));
  const peers = members.map((peer) => {
    const { givenCpuHours = 0, receivedCpuHours = 0 } = unmatched.get(peer.peerId) ?? {};
    unmatched.delete(peer.peerId);
    return { ...peer, givenCpuHours, receivedCpuHours };
  });
  return {
    peers,
    removed: [...unmatched.values()],
    usageScope: `all users${usage.since ? `, since ${day(usage.since)}` : ''}`,
  };
}
