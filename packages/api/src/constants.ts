// Clients and the gateway share these values. They are kept out of schemas/, so that a client need not load zod.

export interface Page<Item> {
  items: Item[];
  /** Pass this as `from` to get the next page. It is null on the last page. */
  next: number | null;
}

/** The response header that holds a LogInfo as JSON. The body is the log's bytes. */
export const LOG_HEADER = 'intertie-log';

/** The gateway sends something on an event stream at least this often. */
export const HEARTBEAT_MS = 15_000;

export const JOB_STATES = ['waiting', 'running', 'succeeded', 'failed', 'cancelled'] as const;
export const ROLES = ['user', 'admin'] as const;

/** Files of up to `fileBytes` are sent in batches, with up to `files` of them in one request. */
export const BULK = { fileBytes: 2 ** 16, files: 256 } as const;

export const REPORTS_PER_REQUEST = 100;
