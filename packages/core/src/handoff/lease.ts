/**
 * A lease is counted in beats, not read off a clock. A gateway that was paused or restarted has
 * missed no beats, so it grants a full lease and asks before it gives anything up.
 */
export const BEATS_PER_LEASE = 5;

/** A host stops starting guests one beat before their origin may place them again. */
export const HOST_TIMEOUT_BEATS = BEATS_PER_LEASE - 1;

export function beatMs(leaseMs: number): number {
  return leaseMs / BEATS_PER_LEASE;
}

/**
 * A running guest on a live connection needs no beats: its host reports its end, and a connection
 * that dies is noticed. It is only audited now and then, in case either side has lost track of it.
 */
export function auditMs(leaseMs: number): number {
  return 6 * leaseMs;
}
