import type { Gateway } from '@intertie/core';
import { ADMIN } from '../config/secrets.ts';
import { type AnyJob, ownerOf } from '../store/job-reader.ts';

/** Who asks. The guard copies these fields onto each request that it lets in, so a request can be passed as one. */
export interface Caller {
  user: string;
  isAdmin: boolean;
}

export function callerNamed(user: string, { users }: Gateway): Caller {
  return { user, isAdmin: user === ADMIN || users.roleOf(user) === 'admin' };
}

/** False for a user who has been removed. */
export function isKnown(user: string, { users }: Gateway): boolean {
  return user === ADMIN || users.roleOf(user) !== undefined;
}

export function maySee({ user, isAdmin }: Caller, job: AnyJob): boolean {
  return isAdmin || user === ownerOf(job);
}

/** Options for a route that changes the site, or shows who is part of it. */
export const FOR_ADMIN = { config: { access: 'admin' } } as const;
