export class ClosedError extends Error {
  override name = 'ClosedError';
  override message = 'the stream was closed';
}

export class StalledError extends ClosedError {
  override name = 'StalledError';
  override message = 'the peer stalled';
}
