/** The gateway answered, and said no. The message is meant for the user. */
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
    /** The site's directory, where that is how it was sought. */
    readonly dir?: string,
  ) {
    super(message);
  }
}
