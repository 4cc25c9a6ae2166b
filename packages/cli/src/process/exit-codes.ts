export const USAGE_EXIT_CODE = 2;

/** What a shell reports for a command that SIGPIPE ended. */
export const CLOSED_PIPE_EXIT_CODE = 141;

/** timeout(1) exits with this code too. */
export const TIMEOUT_EXIT_CODE = 124;

/** What a shell reports for a command that each signal ended. */
export const SIGNAL_EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;
