// What replies have in common. Their schemas are in schemas/, which a client loads only as types.

export interface Page<Item> {
  items: Item[];
  /** The `from` of the next page. */
  next: number | null;
}

/** Holds a LogInfo as JSON, beside the bytes of a log. */
export const LOG_HEADER = 'intertie-log';

/** An event stream is never silent for longer. */
export const HEARTBEAT_MS = 15_000;

export const JOB_STATES = ['waiting', 'running', 'succeeded', 'failed', 'cancelled'] as const;
export const ROLES = ['user', 'admin'] as const;
