// Which guests are stopped when together they use more memory or disk than their host lends.

import type { Outcome } from '@intertie/protocol';
import { partition, sumBy } from 'es-toolkit';
import type { Launch } from '../backend/backend.ts';
import { type DiskSpace, guestRoomBytes, keptFromGuestsBytes } from './disk-space.ts';

/** Guests leave this much of the machine's memory available, so that the kernel need not end anything. */
const KEPT_MEMORY_BYTES = 256 * 2 ** 20;
/** Guests that together hold no more than this share of a resource are spared, since stopping them would not help. */
const NEGLIGIBLE_SHARE = 1 / 64;
/** Room is measured while other files come and go, so a guest that has taken this share has taken all of it. */
const NEARLY_ALL = 0.9;

/** The details of an eviction for lack of memory or disk. A gateway recognises them in its workers' reports. */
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
  /** The guest asked for this resource, as with --mem, so room was set aside for it. */
  hasClaim?: boolean;
}

export interface MachineMemory {
  /** The memory that the site lends to all its tasks. */
  lentBytes: number;
  /** The memory that the site's own tasks use. */
  ownBytes: number;
  /** The memory that the machine could still give out. Other programs may leave less than the site lends. */
  availableBytes: number;
}

export function totalBytes(uses: readonly GuestUse[]): number {
  return sumBy(uses, ({ bytes }) => bytes);
}

/** How much memory all guests may use together, given that they use `usedBytes`. The site's own tasks come first. */
export function guestMemoryBytes(memory: MachineMemory, usedBytes: number): number {
  const { lentBytes, ownBytes, availableBytes } = memory;
  const spareBytes = Math.min(lentBytes - ownBytes, usedBytes + availableBytes - KEPT_MEMORY_BYTES);
  return Math.max(spareBytes, lentBytes * NEGLIGIBLE_SHARE);
}

/** How much disk all guests may use together, given that they have written `usedBytes`. */
export function guestDiskBytes(space: DiskSpace, usedBytes: number): number {
  return Math.max(usedBytes + guestRoomBytes(space), keptFromGuestsBytes(space) * NEGLIGIBLE_SHARE);
}

/**
 * Chooses the guests to stop, so that the rest fit. `guests` are in the order in which they started. Guests with a claim are kept
 * first, and then the oldest, so that the least work is lost and one of them always gets to its end.
 */
export function guestsToStop<Guest extends GuestUse>(
  guests: readonly Guest[],
  allowedBytes: number,
): Guest[] {
  const byPriority = partition(guests, ({ hasClaim }) => hasClaim === true).flat();
  let leftBytes = allowedBytes;
  return byPriority.filter(({ bytes }) => {
    if (bytes > leftBytes) return true;
    leftBytes -= bytes;
    return false;
  });
}

/**
 * Whether a guest is itself too large for the machine, and not merely for its neighbours. Other programs
 * come and go, so a guest is blamed only if it also holds more than half of the lent memory.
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
