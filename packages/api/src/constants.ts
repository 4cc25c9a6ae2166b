// What clients and the gateway agree on. These stand apart from schemas/, so that a client need not load zod.

export interface Page<Item> {
  items: Item[];
  /** The `from` of the next page. */
  next: number | null;
}

/** The response header that holds a LogInfo as JSON. The body is the log's bytes. */
export const LOG_HEADER = 'intertie-log';

/** The gateway sends something on an event stream at least this often. */
export const HEARTBEAT_MS = 15_000;

export const JOB_STATES = ['waiting', 'running', 'succeeded', 'failed', 'cancelled'] as const;
export const ROLES = ['user', 'admin'] as const;

/** Files up to `fileBytes` in size travel in batches, with up to `files` in one request. */
export const BULK = { fileBytes: 2 ** 16, files: 256 } as const;
