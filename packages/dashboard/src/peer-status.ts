import type { PeerInfo } from '@intertie/api';
import { counted, whole } from './format.ts';
import type { Tone } from './tone.ts';

/** A peer on standby has no link on purpose, and is dialled when work calls for it. */
export function isAway({ connected, standby }: PeerInfo): boolean {
  return !connected && !standby;
}

/** The idle CPUs that our tasks could have there. Each task of ours that runs there uses at least one CPU of our cap. */
export function cpusOpenToUs(peer: PeerInfo): number {
  const { suspended, suspendsUs, avoided, draining, takesGuests } = peer;
  if (isAway(peer) || suspended || suspendsUs || avoided || draining || !takesGuests) return 0;
  const cap = peer.itsTerms?.maxCpus ?? Number.POSITIVE_INFINITY;
  return Math.max(0, Math.min(peer.idleCpus ?? 0, cap - peer.ourTasks));
}

export function statusOf(peer: PeerInfo): { tone: Tone; label: string } {
  if (peer.suspended) return { tone: 'warn', label: 'suspended' };
  if (isAway(peer)) return { tone: 'idle', label: 'away' };
  if (peer.suspendsUs) return { tone: 'warn', label: 'suspending us' };
  if (peer.avoided) return { tone: 'bad', label: 'avoided' };
  if (peer.draining) return { tone: 'warn', label: peer.diskFull ? 'disk full' : 'draining' };
  if (peer.takesGuests === false) return { tone: 'good', label: 'takes no guests' };
  return { tone: 'good', label: peer.standby ? 'on standby' : 'connected' };
}

/** What is unusual about the peer, to go under its name. Empty if nothing is. */
export function noteOn(peer: PeerInfo): string {
  const { label } = statusOf(peer);
  return [label !== 'connected' && label, peer.outOfDate && 'out of date', peer.relay && 'relayed']
    .filter(Boolean)
    .join(', ');
}

/** Describes in words all that the federation map shows of the peer. */
export function describePeer(peer: PeerInfo): string {
  const { name, relay, ourTasks, itsGuests, cpus, busyCpus } = peer;
  const route = relay ? ` through ${relay}` : '';
  const use =
    cpus === null || busyCpus === null ? '' : `, ${whole(busyCpus)} of ${counted(cpus, 'CPU')} in use`;
  return `${name}, ${statusOf(peer).label}${route}${peer.outOfDate ? ', out of date' : ''}: ${counted(ourTasks, 'task')} of ours there, ${whole(itsGuests)} of its own here${use}`;
}
