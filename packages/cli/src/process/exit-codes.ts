export const USAGE_EXIT_CODE = 2;

/** As if by SIGPIPE. */
export const CLOSED_PIPE_EXIT_CODE = 141;

/** As timeout(1) has it. */
export const TIMEOUT_EXIT_CODE = 124;

/** As a shell reports a command that the signal ended. */
export const SIGNAL_EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const;
