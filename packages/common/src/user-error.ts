/** An error that the user can fix. Its message gives the cause and what to do, and is shown without a stack trace. */
export class UserError extends Error {
  override name = 'UserError';
}
