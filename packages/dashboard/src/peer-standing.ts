import type { PeerInfo } from '@intertie/api';
import type { Tone } from './tone.ts';

/** A peer on standby has no link on purpose, and is dialled when work calls for it. */
export function isAway({ connected, standby }: PeerInfo): boolean {
  return !connected && !standby;
}

export function isLending(peer: PeerInfo): boolean {
  return !isAway(peer) && peer.takesGuests === true && !peer.draining;
}

export function standingOf(peer: PeerInfo): { tone: Tone; label: string } {
  if (isAway(peer)) return { tone: 'idle', label: 'away' };
  if (peer.avoided) return { tone: 'bad', label: 'avoided' };
  if (peer.draining) return { tone: 'warn', label: 'draining' };
  if (peer.takesGuests === false) return { tone: 'good', label: 'takes no guests' };
  return { tone: 'good', label: peer.standby ? 'on standby' : 'connected' };
}
