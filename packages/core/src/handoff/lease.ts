/**
 * A lease is counted in heartbeats ("beats"), not read off a clock. A gateway that was paused or restarted has counted
 * no missed beats, so it grants a full lease and asks the other site before it gives anything up.
 */
export const BEATS_PER_LEASE = 5;

/** A host stops starting guests one beat before their origin may place them again. */
export const HOST_TIMEOUT_BEATS = BEATS_PER_LEASE - 1;

export function beatMs(leaseMs: number): number {
  return leaseMs / BEATS_PER_LEASE;
}

/**
 * A running guest on a live connection needs no beats: its host reports its end, and a dead connection is noticed. It
 * only gets an audit, which is an occasional beat, in case either side has lost track of it.
 */
export function auditMs(leaseMs: number): number {
  return 6 * leaseMs;
}
