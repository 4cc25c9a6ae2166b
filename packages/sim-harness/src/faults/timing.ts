// The times of a fault simulation, all in proportion to one short lease.
export const LEASE_MS = 5_000;
/** Faults begin, and jobs are submitted, only within this time. */
export const FAULT_PHASE_MS = 4 * LEASE_MS;
/** The longest that a fault lasts, or that a message is delayed. */
export const LONGEST_FAULT_MS = 3 * LEASE_MS;
/** The time allowed for settling is far more than any task, lease, back-off and audit add up to. */
export const SETTLING_MS = 200 * LEASE_MS;
