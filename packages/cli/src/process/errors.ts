import { getSystemErrorMap } from 'node:util';
import { ApiError, UnreachableError } from '@intertie/api';
import { UserError } from '@intertie/common';

/** The command line itself is wrong. */
export class UsageError extends UserError {
  override name = 'UsageError';
}

const CURES: Record<string, string> = {
  EACCES: 'Check its owner and its permissions.',
  ENOSPC: 'Free some space, and try again.',
  EDQUOT: 'Free some space, and try again.',
};

/** Describes an error in one line, with its cause and what to do about it. */
export function describeError(error: unknown): string {
  if (error instanceof UnreachableError)
    return `${error.message} ${error.dir ? `Start it with: intertie daemon --dir ${error.dir}` : 'Check the address, and that its daemon runs.'}`;
  // The command sends only fields that a gateway of its own version knows.
  if (error instanceof ApiError && error.status === 400 && error.message.includes('Unrecognized key'))
    return 'The gateway is older than this command. Ask its administrator to upgrade it, or use the version that it runs.';
  // The class is recognised by its name, because the daemon's bundle has its own copy of it.
  if (error instanceof Error && /^(User|Usage|Api)Error$/.test(error.name)) return error.message;
  const { errno, code = '', path, message } = error as NodeJS.ErrnoException;
  const meaning = errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1];
  if (meaning)
    return `${path ? `${path}: ` : ''}${meaning}. ${CURES[code] ?? 'Check that path, and try again.'}`;
  return `${message}. This is a fault in Intertie: INTERTIE_DEBUG=1 shows where.`;
}
