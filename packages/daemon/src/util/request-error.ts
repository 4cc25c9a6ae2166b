export type RequestErrorKind =
  | 'unauthenticated'
  | 'forbidden'
  | 'not-found'
  | 'conflict'
  /** The job or file existed, and has been removed or lost. */
  | 'gone'
  | 'length-required'
  | 'over-quota'
  | 'idempotency-key-reused'
  | 'too-many-streams'
  | 'disk-full';

/** Refuses a well-formed request. For invalid input, throw `UserError`. http/errors.ts gives each kind its status. */
export class RequestError extends Error {
  override name = 'RequestError';

  constructor(
    readonly kind: RequestErrorKind,
    message: string,
  ) {
    super(message);
  }
}
