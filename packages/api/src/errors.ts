/** The gateway refused the request. The message is meant for the user. */
export class ApiError extends Error {
  override name = 'ApiError';

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export class UnreachableError extends Error {
  override name = 'UnreachableError';

  constructor(
    message: string,
    /** The site's directory, if the gateway was looked for there. */
    readonly dir?: string,
  ) {
    super(message);
  }
}
