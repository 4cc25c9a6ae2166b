// Which guests are stopped when together they use more memory or disk than their host lends.

import type { Outcome } from '@intertie/protocol';
import type { Launch } from '../backend/backend.ts';
import { type DiskSpace, guestRoomBytes, keptFromGuestsBytes } from './disk-space.ts';

/** Guests leave this much of the machine's memory available, so that the kernel need not end anything. */
const KEPT_MEMORY_BYTES = 256 * 2 ** 20;
/** Guests that together hold no more than this share of a resource are spared, since stopping them would not help. */
const NEGLIGIBLE_SHARE = 1 / 64;
/** Room is measured while other files come and go, so a guest that has taken this share has taken all of it. */
const NEARLY_ALL = 0.9;

/** The details of an eviction for want of memory or disk. A gateway recognises them in its workers' reports. */
export const SHORTAGES = {
  memory: 'its machine had too little memory for it beside other work',
  disk: "its machine's disk had too little room for it beside other files",
} as const;

export function isShortage({ cause, detail }: Outcome): boolean {
  return cause === 'evicted' && Object.values<string>(SHORTAGES).includes(detail);
}

/** At a worker, `guest` alone does not tell a partner's task from one of the site's own. */
export function isFromPartner({ guest, own }: Pick<Launch, 'guest' | 'own'>): boolean {
  return guest && !own;
}

export interface GuestUse {
  bytes: number;
  /** It named this resource when it was placed, as with --mem, so room was set aside for it. */
  hasClaim?: boolean;
}

export interface MachineMemory {
  /** What the site lends to all its tasks. */
  lentBytes: number;
  /** What the site's own tasks use. */
  ownBytes: number;
  /** What the machine could still give out. Other programs may leave less than the site lends. */
  availableBytes: number;
}

export function totalBytes(uses: readonly GuestUse[]): number {
  return uses.reduce((sum, { bytes }) => sum + bytes, 0);
}

/** What guests that use `usedBytes` may use together. The site's own tasks come first. */
export function guestMemoryBytes(memory: MachineMemory, usedBytes: number): number {
  const { lentBytes, ownBytes, availableBytes } = memory;
  const spareBytes = Math.min(lentBytes - ownBytes, usedBytes + availableBytes - KEPT_MEMORY_BYTES);
  return Math.max(spareBytes, lentBytes * NEGLIGIBLE_SHARE);
}

/** What guests that have written `usedBytes` may write together. */
export function guestDiskBytes(space: DiskSpace, usedBytes: number): number {
  return Math.max(usedBytes + guestRoomBytes(space), keptFromGuestsBytes(space) * NEGLIGIBLE_SHARE);
}

/**
 * Those to stop so that the rest fit. `guests` are in the order in which they started. Guests with a claim are kept
 * first, and then the oldest, so that the least work is lost and one of them always gets to its end.
 */
export function guestsToStop<Guest extends GuestUse>(
  guests: readonly Guest[],
  allowedBytes: number,
): Guest[] {
  const byRight = [
    ...guests.filter(({ hasClaim }) => hasClaim),
    ...guests.filter(({ hasClaim }) => !hasClaim),
  ];
  let leftBytes = allowedBytes;
  return byRight.filter(({ bytes }) => {
    if (bytes > leftBytes) return true;
    leftBytes -= bytes;
    return false;
  });
}

/**
 * Whether a guest is itself too large for the machine, and not merely for its neighbours. Other programs
 * come and go, so the want of what they hold counts only against a guest that has most of what is lent.
 */
export function outgrowsMemory(bytes: number, memory: MachineMemory, allGuestsBytes: number): boolean {
  const { lentBytes, ownBytes, availableBytes } = memory;
  const aloneBytes = guestMemoryBytes({ lentBytes, ownBytes: 0, availableBytes }, allGuestsBytes + ownBytes);
  return bytes > Math.max(aloneBytes, lentBytes / 2);
}

/** Whether a guest that has written `bytes` is itself too large for a disk that would give it `roomBytes` alone. */
export function outgrowsDisk(bytes: number, roomBytes: number, space: DiskSpace): boolean {
  return bytes > Math.max(roomBytes * NEARLY_ALL, keptFromGuestsBytes(space) * NEGLIGIBLE_SHARE);
}
