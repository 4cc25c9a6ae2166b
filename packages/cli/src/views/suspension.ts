import type { PeerInfo, SuspendedInfo } from '@intertie/api';
import { pluralize, table } from '../terminal/print.ts';

/** Formats the counts as in "2 users, 1 partner". The text is empty if all are zero. */
export function countsText(users: number, partners: number, workers: number): string {
  const counts = Object.entries({ user: users, partner: partners, worker: workers });
  return counts.flatMap(([kind, count]) => (count > 0 ? pluralize(count, kind) : [])).join(', ');
}

export function suspendedCountsText({ users, partners, workers }: SuspendedInfo): string {
  return countsText(users.length, partners.length, workers.length);
}

/** Why no work flows between this site and a partner, if either has suspended the other. */
export function suspensionOf(peer: PeerInfo): { text: string; cure: string } | undefined {
  if (peer.suspended)
    return {
      text: 'It is suspended, because this site was restored from an earlier state.',
      cure: `An administrator here can end that with \`intertie confirm --partners ${peer.name}\`.`,
    };
  if (!peer.suspendsUs) return undefined;
  return {
    text: 'It was restored from an earlier state, and has suspended this site.',
    cure: 'Its administrator can end that with `intertie confirm`.',
  };
}

export function suspendedLines({ users, partners, workers }: SuspendedInfo): string[] {
  return table(
    ['KIND', 'NAME', 'ROLE OR PEER ID'],
    [
      ...users.map(({ name, role }) => ['user', name, role]),
      ...partners.map(({ name, peerId }) => ['partner', name, peerId]),
      ...workers.map(({ name, peerId }) => ['worker', name, peerId]),
    ],
  );
}
