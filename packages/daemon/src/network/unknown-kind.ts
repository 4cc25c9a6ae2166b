import { UnknownKindError } from '@intertie/protocol';

/** For the `catch` of a read. A message of a kind that only a newer version knows is passed over. */
export function ifUnknownKind(error: unknown): undefined {
  if (error instanceof UnknownKindError) return undefined;
  throw error;
}
